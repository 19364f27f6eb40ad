"""A run as JUnit XML, which CI systems display."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from jhf_ref import __version__
from jhf_ref.console.wording import printable


@dataclass(frozen=True)
class JunitCase:
    """One test case. `message` is a line on why it did not pass, and `details` is the rest."""

    group: str
    name: str
    seconds: float
    outcome: Literal["passed", "failure", "skipped"] = "passed"
    message: str = ""
    details: str = ""


def as_junit(name: str, cases: Iterable[JunitCase], output: str | None = None) -> str:
    """One suite, with `output` as its system-out. It is well-formed whatever the texts hold."""
    root = Element("testsuites")
    seconds = 0.0
    suite = SubElement(root, "testsuite", name=printable(name), errors="0")
    SubElement(SubElement(suite, "properties"), "property", name="jhf-ref", value=__version__)
    for case in cases:
        test = SubElement(suite, "testcase", classname=printable(case.group))
        test.attrib.update(name=printable(case.name), time=f"{case.seconds:.3f}")
        seconds += case.seconds
        if case.outcome != "passed":
            note = SubElement(test, case.outcome, message=printable(case.message))
            note.text = printable(case.details)
    for total, path in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(total, str(len(suite.findall(path))))
    suite.set("time", f"{seconds:.3f}")
    if output is not None:
        SubElement(suite, "system-out").text = printable(output)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'
