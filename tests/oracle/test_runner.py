"""The runner against programs that misbehave."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.repeats import repeats

SECOND_FAILS = ["passed", "failed", "passed"]


def result(text):
    return f"""say('{{"id": "fuzz/b", "result": {text}}}')"""


# fmt: off
MISBEHAVIORS = {
    result('{"f": [0.7142857142867143, 0.42857142857142855]}'): "off by 1e-12",
    result('{"f": [NaN, 0.42857142857142855]}'): "result.f[0]: Input should be a finite number",
    result('{"f": [1e999, 0.42857142857142855]}'): "finite number",
    result('{"f": [1.7e308, -1.7e308]}'): "off by 1.7e+308",
    result('{"f": [1' + "0" * 400 + ", 0]}"): "valid number",
    result('{"f": [null, 0.42857142857142855]}'): "f[0] is null",
    result('{"f": [true, false]}'): "valid number",
    result('{"f": ["0.7142857142857143", "0.42857142857142855"]}'): "valid number",
    result('{"f": [[0.7142857142857143], [0.42857142857142855]]}'): "2 rows of 1, not 2 entries",
    result('{"f": [0.7142857142857143]}'): "wrong shape: 1 entries, not 2",
    result('{"f": []}'): "wrong shape",
    result('{"f": null}'): "has no f",
    result("{}"): "has no f",
    result('{"f": [0, 0], "f": [0.7142857142857143, 0.42857142857142855]}'): "appears twice",
    result('{"f": [nan, 0]}'): "not valid JSON",
    "right['result']['y_u'] = [0]; say(right)": "y_u[0] is 0.0",
    "right['result']['y_u'] = []; say(right)": "y_u has the wrong shape",
    "say(right | {'refused': 'not_unique'})": "exactly one of",
    "say({'id': id})": "exactly one of",
    "say({'id': id, 'refused': 'not_unique'})": "the right answer is a result",
    "say({'id': id, 'error': 'out of luck'})": "out of luck",
    "say(right | {'id': 'fuzz/a'})": "has the id 'fuzz/a'",
    "say({'result': right['result']})": "has no id",
    "say('iteration 1'); say(right)": "stray line",
    "say(''); say(right)": "stray line",
    "say('[' * 100000); say(right)": "nested too deeply",
    "os.write(1, b'\\xff\\x00\\n'); say(right)": "stray line",
    "while True: say('more')": "stray line",
    "while True: say('still working'); time.sleep(0.1)": "stray line",
    "while True: os.write(1, b' ' * 2**20)": "longer than 16 MiB",
    "sys.exit(3)": "exited with status 3",
    "sys.exit(0)": "exited with status 0",
    "os.kill(os.getpid(), 9)": "killed by signal 9",
}
# fmt: on


@pytest.mark.parametrize("statement", MISBEHAVIORS, ids=lambda text: text[-60:])
def test_a_fault_fails_its_case_alone(jhf_oracle, three_cases, puppet, statement):
    run = jhf_oracle("check", *three_cases, *puppet(statement))
    assert (run.status, run.statuses) == (1, SECOND_FAILS)
    assert MISBEHAVIORS[statement] in run.case("fuzz/b")["explanation"]


@pytest.mark.parametrize(
    "statement",
    [
        "say(right)",
        "say(right | {'seconds': 0.1, 'error': None, 'refused': None})",
        "say(json.dumps(right) + '\\r')",
        "os.write(2, b'log' * 2**20); say(right)",
        "right['result']['y_u'] = [1 / 7]; say(right)",
    ],
)
def test_harmless_habits_pass(jhf_oracle, three_cases, puppet, statement):
    run = jhf_oracle("check", *three_cases, *puppet(statement))
    assert (run.status, run.statuses) == (0, ["passed"] * 3)


@pytest.mark.parametrize(
    ("statement", "hint"),
    [("time.sleep(60)", "flushes stdout"), ("os.write(1, b'{}'); time.sleep(60)", "newline")],
)
def test_a_hang_fails_its_case_alone(jhf_oracle, three_cases, puppet, statement, hint):
    run = jhf_oracle("check", *three_cases, "--timeout", 1, *puppet(statement))
    assert run.statuses == SECOND_FAILS
    assert hint in run.case("fuzz/b")["explanation"]


def test_a_program_that_never_reads_is_given_up_on(jhf_oracle):
    script = """echo '{"name": "deaf", "ops": ["joint_harmonic"]}'; sleep 60"""
    # Each request is far larger than a pipe's buffer.
    options = ["--case", "real/*two-moons*", "--case", "core/*/two-vertices*", "--timeout", 0.25]
    run = jhf_oracle("check", *options, "--case", "core/*/path/*", "--", "sh", "-c", script)
    explanations = [case["explanation"] for case in run.report["cases"] if case["replay"]]
    assert (run.status, len(explanations)) == (1, 7)
    assert "has not read its input" in explanations[0]
    assert ["not sent" in text for text in explanations] == [False] * 5 + [True] * 2


def test_a_line_after_the_last_reply_fails(jhf_oracle, three_cases, puppet):
    run = jhf_oracle("check", *three_cases, "--case", "*b", *puppet("say(right); say(right)"))
    assert run.status == 1
    assert "after the last reply" in run.output


def test_a_bad_ending_after_the_last_reply_is_reported(jhf_oracle, three_cases, puppet):
    for status, warnings in (
        (0, []),
        (3, ["The program exited with status 3 after its last reply."]),
    ):
        program = puppet(f"say(right); sys.exit({status})")
        run = jhf_oracle("check", *three_cases, "--case", "*b", *program)
        assert (run.status, run.report["warnings"]) == (0, warnings)


@pytest.mark.parametrize("reply", ["'error': 'not_unique'", "'refused': 'invalid_input'"])
def test_only_the_right_refusal_counts_as_one(jhf_oracle, tmp_path, reply):
    name = "refusal/joint_harmonic/identical-pair/gamma-0"
    hello = {"name": "", "ops": ["joint_harmonic"]}
    for text, status in ((reply, 1), ("'refused': 'not_unique'", 0)):
        line = f"{{'id': '{name}', {text}}}".replace("'", '"')
        (tmp_path / "saved").write_text(f"{json.dumps(hello)}\n{line}")
        assert jhf_oracle("check", "--case", name, "--results", "saved").status == status


def test_a_crash_is_no_refusal(jhf_oracle):
    script = """echo '{"name": "", "ops": ["joint_harmonic"]}'; read a; read b; echo oops >&2"""
    run = jhf_oracle("check", "--case", "refusal/joint_*/asymmetric/*", "--", "sh", "-c", script)
    assert (run.status, run.report["cases"][0]["stderr"]) == (1, "oops")


@pytest.mark.parametrize(
    ("hello", "options", "message"),
    [
        ('{"name": "x", "ops": []}', [], "declares no operation"),
        ('{"name": "x", "ops": ["sort"]}', [], "no case was run"),
        ('{"name": "x", "ops": ["P", "joint"]}', [], "declare joint_harmonic if that is meant"),
        ('{"name": "x", "ops": ["P", "m_ll"]}', [], "declare M_LL if that is meant"),
        ('{"name": "x", "ops": ["P"]}', ["--case", "*/P/*", "--case", "*/M_*"], "of */M_* was run"),
        ('{"name": "x", "ops": "joint_harmonic"}', [], "ops: Input should be a valid list"),
        ('{"name": "x", "ops": ["joint_harmonic"], "protocol": 2}', [], "protocol"),
        ('{"name": "x", "ops": ["P"]}', ["--op", "P", "--op", "M_LL"], "M_LL was asked for"),
        ("Welcome!", [], "not a hello reply"),
        ("", ["--case", "core/nothing"], "no case in the chosen vectors matches core/nothing"),
        ("", ["--case", "core/*", "--case", "typo"], "matches typo"),
        ("", ["--tier", "soft"], "choose from core, hard"),
        ("", ["--op", "joint"], "choose from joint_harmonic"),
        ("", ["--timeout", "nan"], "positive number"),
        ("", ["--results", "saved"], "either a program"),
        ("", ["--known-failures", "absent.toml"], "cannot read absent.toml"),
        ("", ["--known-failures", "mine", "--junit", "mine"], "would replace"),
    ],
)
def test_no_verdict_is_exit_2(jhf_oracle, puppet, hello, options, message):
    run = jhf_oracle("check", *options, *puppet("", hello))
    assert (run.status, run.report) == (2, None)
    assert message in run.output


@pytest.mark.parametrize(
    ("command", "message"),
    [([], "either a program"), (["./absent"], "cannot start"), (["true"], "was not answered")],
)
def test_a_program_that_does_not_start_is_exit_2(jhf_oracle, command, message):
    run = jhf_oracle("check", "--", *command)
    assert run.status == 2
    assert message in run.output


def test_what_was_not_graded_is_said(jhf_oracle, three_cases, puppet):
    hello = '{"name": "x", "ops": ["joint_harmonic", "sort"]}'
    options = [*three_cases, "--tier", "hard", "--case", "*[zP]/[abco]*"]
    run = jhf_oracle("check", *options, *puppet("say(right)", hello))
    assert (run.status, run.statuses) == (0, ["passed"] * 3 + ["skipped"] * 2)
    assert "P" in run.report["untested"]["ops"]
    assert "joint_harmonic" not in run.report["untested"]["ops"]
    assert "Gamma_LL_gamma, P, kernel_graph." in run.output
    assert "Features not tested: responses, directed." in run.output
    assert "(no such operation): sort" in run.output
    assert "3 passed, 2 skipped" in run.output


def test_naming_the_operations_excuses_a_strange_one(jhf_oracle, three_cases, puppet):
    program = puppet("say(right)", '{"name": "x", "ops": ["joint_harmonic", "m_ll"]}')
    assert jhf_oracle("check", *three_cases, "--op", "joint_harmonic", *program).status == 0


def test_a_file_of_vectors_may_not_be_skipped_whole(jhf_oracle, three_cases, puppet):
    program = puppet("", '{"name": "x", "ops": ["P"]}')
    run = jhf_oracle("check", *three_cases, "--tier", "core", *program)
    assert run.status == 2
    assert "vectors-1.json was run" in run.output


def test_edges_replace_W_on_request(jhf_oracle, three_cases, puppet):
    hello = '{"name": "x", "ops": ["joint_harmonic"], "edges": true}'
    statement = "print(json.dumps(request['input']), file=sys.stderr); sys.exit()"
    run = jhf_oracle("check", *three_cases, *puppet(statement, hello))
    edges = [[0, 0, 1], [0, 1, 0.5], [1, 0, 0.5], [1, 1, 1]]
    sent = {"n": 2, "edges": edges, "labeled": [0], "y": [1], "gamma": 1}
    received = json.loads(run.case("fuzz/b")["stderr"])
    assert received["edges"] != sent["edges"]  # A program must not count on their order.
    assert received | {"edges": sorted(received["edges"])} == sent


def test_the_replay_command_survives_a_shell(jhf_oracle, three_cases, puppet):
    statement = """say({'id': id, 'error': "$(touch x) `y` * it's"})"""
    first = jhf_oracle("check", *three_cases, *puppet(statement)).case("fuzz/b")
    echo = subprocess.run(["sh", "-c", f"printf '%s\\n' {first['replay']}"], capture_output=True)
    words = echo.stdout.decode().splitlines()
    assert words == shlex.split(first["replay"])
    assert jhf_oracle(*words[2:]).report["cases"] == [first]


def test_a_programs_text_stays_text(jhf_oracle, three_cases, puppet):
    text = "[/bold] :smile: <a>&\x1b[2J\x00\ud800"
    hello = json.dumps({"name": text[:-1], "ops": ["joint_harmonic"]})
    statement = f"say({{'id': id, 'error': {text[:-1]!a}}})"
    run = jhf_oracle("check", *three_cases, "--junit", "out/r.xml", *puppet(statement, hello))
    shown = "[/bold] :smile: <a>&\\x1b[2J\\x00"
    assert f"reported an error: {shown}" in run.output
    assert f"FAIL: {shown}" in run.output
    assert "\x1b" not in run.output
    suite = ElementTree.parse("out/r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert suite.find("testcase/failure").get("message").endswith(shown)
    hello = json.dumps({"name": "x", "ops": ["joint_harmonic"]})
    statement = f"say({{'id': id, 'error': {text!a}}})"
    run = jhf_oracle("check", *three_cases, "--junit", "out/r.xml", *puppet(statement, hello))
    assert (run.status, run.statuses) == (1, SECOND_FAILS)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def all_gone(pid_file):
    pids = ",".join(pid_file.read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True).stdout.split()
    return all(state.startswith(b"Z") for state in states)


@pytest.mark.parametrize(("then", "status"), [("say(right)", 0), ("sys.exit(1)", 1)])
def test_no_grandchild_is_left(jhf_oracle, three_cases, puppet, tmp_path, then, status):
    run = jhf_oracle("check", *three_cases, *puppet(f"spawn('pids'); {then}"))
    assert run.status == status
    assert "no reply in" not in run.output  # the open pipe did not disguise the crash as a hang
    assert eventually(lambda: all_gone(tmp_path / "pids"))


@pytest.mark.parametrize("ending", [signal.SIGTERM, *repeats(signal.SIGINT)])
def test_an_interrupt_leaves_no_process(three_cases, puppet, tmp_path, ending):
    pids = tmp_path / "pids"
    options = [*three_cases, "--timeout", "60", *puppet("spawn('pids'); time.sleep(60)")]
    oracle = subprocess.Popen(
        [Path(sys.executable).with_name("jhf"), "oracle", "check", *options],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    )
    assert eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
    assert not all_gone(pids)
    oracle.send_signal(ending)
    assert oracle.wait(30) == 128 + ending
    assert eventually(lambda: all_gone(pids))
