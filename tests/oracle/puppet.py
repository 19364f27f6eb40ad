"""A program that knows three answers by heart, and misbehaves on the second as it is told to.

Usage: puppet.py STATEMENT [HELLO]. The statement runs in place of the second reply. The program
uses only the standard library, so that it starts at once.
"""

import json
import os
import sys
import time  # noqa: F401 - for the statements

# By hand: on two vertices joined by 1/2, with the label 1, f = (1, 1) at γ = 0.
RIGHT = {"a": [1, 1], "b": [5 / 7, 3 / 7], "c": [1, 1]}


def say(text):
    print(text if isinstance(text, str) else json.dumps(text), flush=True)


def spawn(pid_file):
    """Leave behind a grandchild that holds stdout open."""
    import subprocess  # These two would take longer than the rest of most runs.
    from pathlib import Path

    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
    Path(pid_file).write_text(f"{os.getpid()} {child.pid}\n")


def main(statement, hello='{"name": "puppet", "ops": ["joint_harmonic"]}'):
    for line in sys.stdin:
        request = json.loads(line)
        if request["op"] == "hello":
            say(hello)
            continue
        name = request["id"]
        right = {"id": name, "result": {"f": RIGHT[name[-1]]}}
        names = {"id": name, "right": right, "request": request}
        exec(statement if name.endswith("b") else "say(right)", globals(), names)


main(*sys.argv[1:])
