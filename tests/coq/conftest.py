import os
import shutil
from pathlib import Path

import pytest

from jhf_ref.errors import InvalidInputError
from proofs_check.coq import kernel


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
