name: jhf oracle
description: Grade an implementation of joint harmonic functions on jhf-ref's golden vectors.

inputs:
  command:
    description: The program to grade. Quotes group words; no shell runs, and nothing is expanded.
    required: true
  tiers:
    description: Any of core, hard, refusal, real and large, separated by spaces or commas.
    default: core
  ops:
    description: The operations that the program must declare and pass. If empty, all it declares.
    default: ""
  features:
    description: Any of responses and directed, which the program must then declare.
    default: ""
  precision:
    description: float64 or float32, the round-off to allow the program.
    default: float64
  tolerance:
    description: Also accept an error of this times the largest label.
    default: ""
  graph:
    description: A graph of your own, which is graded beside the tiers. It needs labels.
    default: ""
  labels:
    description: That graph's responses.
    default: ""
  gammas:
    description: The values of gamma for that graph, separated by spaces or commas. If empty, 0.
    default: ""
  etas:
    description: The values of eta for that graph. If empty, 1.
    default: ""
  alphas:
    description: The values of alpha for that graph. If empty, 0.8.
    default: ""
  known-failures:
    description: A TOML file of ids and reasons.
    default: ""
  timeout:
    description: Seconds for each reply, per 25,000 weights.
    default: "10"
  json:
    description: Where to write the report as JSON.
    default: ""
  junit:
    description: Where to write the report as JUnit XML.
    default: ""
  working-directory:
    description: Where the program runs, and what the paths above are relative to.
    default: .

runs:
  using: composite
  steps:
    # The oracle gets a Python of its own, so that the program still finds the caller's on PATH.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    # That Python finds its libpython only in /opt/hostedtoolcache or on LD_LIBRARY_PATH. A
    # self-hosted runner or a container keeps it elsewhere, so each step below sets the path.
    - name: Install jhf-ref
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/jhf-oracle"
        "$RUNNER_TEMP/jhf-oracle/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH/../../.."

    # Inputs travel in the environment. Written into the script, they would be run as code.
    - name: Grade the program
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON_OF_ORACLE: ${{ steps.python.outputs.python-path }}
        ORACLE_COMMAND: ${{ inputs.command }}
        ORACLE_TIERS: ${{ inputs.tiers }}
        ORACLE_OPS: ${{ inputs.ops }}
        ORACLE_FEATURES: ${{ inputs.features }}
        ORACLE_PRECISION: ${{ inputs.precision }}
        ORACLE_TOLERANCE: ${{ inputs.tolerance }}
        ORACLE_GRAPH: ${{ inputs.graph }}
        ORACLE_LABELS: ${{ inputs.labels }}
        ORACLE_GAMMAS: ${{ inputs.gammas }}
        ORACLE_ETAS: ${{ inputs.etas }}
        ORACLE_ALPHAS: ${{ inputs.alphas }}
        ORACLE_KNOWN_FAILURES: ${{ inputs.known-failures }}
        ORACLE_TIMEOUT: ${{ inputs.timeout }}
        ORACLE_JSON: ${{ inputs.json }}
        ORACLE_JUNIT: ${{ inputs.junit }}
      run: |
        export CALLERS_LIBRARY_PATH="${LD_LIBRARY_PATH:-}"
        export LD_LIBRARY_PATH="${PYTHON_OF_ORACLE%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$RUNNER_TEMP/jhf-oracle/bin/python" -I "$GITHUB_ACTION_PATH/grade.py"
