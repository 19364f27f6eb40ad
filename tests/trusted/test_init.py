import math

import pytest

from jhf_ref.trusted import UnprovedError, require


def test_a_false_hypothesis_ends_the_proof_with_its_reason():
    require(1 > 0)
    with pytest.raises(UnprovedError, match="not a number"):
        require(math.nan > 0, "not a number")
