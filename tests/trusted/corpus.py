"""The stored certificates. A false or malformed one is named for its fault.

Its `comment` has the words with which the checker must answer. Each false one was made
by spoiling a true one. One named `unproved` has a bad witness of a claim that may be true.
Format 1 must always read them so.
"""

import json
from pathlib import Path

FOLDER = Path(__file__).with_name("certificates")
TRUE = sorted(FOLDER.glob("true/*.json"))
FALSE = sorted(FOLDER.glob("false/*.json"))
MALFORMED = sorted(FOLDER.glob("malformed/*.json"))


def document_of(path):
    return json.loads(path.read_bytes())
