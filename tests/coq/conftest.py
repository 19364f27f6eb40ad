import os
import shutil
from pathlib import Path

import pytest

from jhf_ref.errors import InvalidInputError
from proofs_check.coq import kernel, printing, witnesses


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    try:
        kernel.require_coq()
    except InvalidInputError as missing:
        pytest.skip(str(missing))
    if kept := os.environ.get("JHF_COQ_BUILD"):  # from proofs-check --coq --coq-sources FOLDER
        sources = kernel.sources()
        assert {name: Path(kept, name).read_text(encoding="utf-8") for name in sources} == sources
        folder = shutil.copytree(kept, tmp_path_factory.mktemp("coq"), dirs_exist_ok=True)
        return folder, kernel.compiled(folder, {"Audit.v": sources["Audit.v"]})
    folder = tmp_path_factory.mktemp("coq")
    return folder, kernel.compiled(folder, kernel.sources())


@pytest.fixture
def verdict_of_coq(built, tmp_path):
    """On the witnesses of these claims alone, and on whether the hypotheses of those can be met."""
    shutil.copytree(built[0], tmp_path, dirs_exist_ok=True)

    def check(claims, applicable=()):
        named = {printing.coq_name(claim): claim for claim in applicable}
        texts, _ = witnesses.sources(claims, printing.definitions(), named)
        if applicable:
            texts = {"Statements": printing.statements(applicable)} | texts
        texts["Computed"] += "Print Assumptions Evaluation.some_graph."
        return kernel.compiled(tmp_path, {f"{name}.v": text for name, text in texts.items()})

    return check
