"""The record of a run, as JSON and as JUnit XML."""

from typing import Literal, TypeAlias
from xml.etree import ElementTree

from jhf_ref.oracle.diagnosis.causes import Diagnosis
from jhf_ref.oracle.documents import Document, diffable, printable

Status: TypeAlias = Literal["passed", "failed", "known-failure", "unexpected-pass", "skipped"]


class Outcome(Document):
    """What became of one case."""

    id: str
    op: str
    tier: str
    status: Status
    error_over_tolerance: float | None = None
    explanation: str | None = None
    catches: str | None = None
    replay: str | None = None
    stderr: str | None = None

    @property
    def is_bad(self) -> bool:
        return self.status in ("failed", "unexpected-pass")

    def details(self) -> list[str]:
        parts = {"built to catch": self.catches, "stderr": self.stderr, "replay": self.replay}
        return [f"{label}: {text}" for label, text in parts.items() if text]


class Report(Document):
    format: Literal[1]
    program: str
    passed: bool
    unknown_ids: list[str]  # listed as known failures, but not the id of any case
    unknown_ops: list[str]  # declared by the program, but not the name of any operation
    diagnoses: list[Diagnosis]
    cases: list[Outcome]

    def as_json(self) -> str:
        # A lone surrogate from a program has no UTF-8; this spells it as JSON does.
        return diffable(self.model_dump()).encode(errors="backslashreplace").decode() + "\n"

    def as_junit(self) -> str:
        suite = ElementTree.Element("testsuite", name=printable(f"jhf oracle: {self.program}"))
        suite.extend([_test_case(outcome) for outcome in [*self.cases, *self.stale_entries()]])
        for total, path in (("tests", "*"), ("failures", "*/failure"), ("skipped", "*/skipped")):
            suite.set(total, str(len(suite.findall(path))))
        suite.set("errors", "0")
        causes = "\n".join(f"{found.op}: {found.explanation}" for found in self.diagnoses)
        ElementTree.SubElement(suite, "system-out").text = causes
        root = ElementTree.Element("testsuites")
        root.append(suite)
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    def stale_entries(self) -> list[Outcome]:
        """The unknown ids, as failures."""
        why = "listed as a known failure, but no case has this id"
        return [
            Outcome(id=name, op="unknown", tier="known-failures", status="failed", explanation=why)
            for name in self.unknown_ids
        ]


def _test_case(outcome: Outcome) -> ElementTree.Element:
    group = f"{outcome.tier}.{outcome.op}"
    test = ElementTree.Element("testcase", classname=group, name=printable(outcome.id))
    if outcome.status != "passed":
        tag = "failure" if outcome.is_bad else "skipped"
        note = ElementTree.SubElement(test, tag, message=printable(outcome.explanation or ""))
        note.text = printable("\n".join(outcome.details()))
    return test
