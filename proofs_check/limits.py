"""The range of `--max-vertices`. It stays light: `proofs-check --help` imports it."""

LEAST_VERTICES = 4  # With fewer, L or U is a single vertex, and scalars hide most slips.
MOST_VERTICES = 256
