"""Small exact cases that refute a printed statement, or a claim stripped of a hypothesis."""

from proofs_check.language.case import ExactCase

_case = ExactCase.from_edges

ONE_EDGE = _case({"01": "1/2"}, [1, None])
DUPLICATES = _case({"01": "1"}, [1, None])
UNLABELED_DUPLICATES = _case({"01": "1/2", "02": "1/2", "12": "1"}, [1, None, None])
PATH = _case({"01": "1/2", "12": "1/2"}, [1, None, None])
LABELED_PATH = _case({"01": "1/2", "12": "1/2"}, [1, -1, None])
BRIDGE = _case({"02": "1/2", "12": "1/2"}, [0, 1, None])
STRAY_LABEL = _case({"12": "1/2"}, [1, -1, None])
STRAY_VERTEX = _case({"01": "1/2"}, [1, None, None])
TRIANGLE = _case({"01": "1/4", "02": "1/4", "12": "1/4"}, [1, -1, None])
TIE = _case({"03": "1/2", "12": "1/2", "13": "1/2"}, [1, -1, None, None], "1")
OVERSHOOT = _case({"02": "1/2", "12": "5/6"}, [0, 1, None])
WEAK_AND_STRONG = _case(
    dict.fromkeys(["02", "23", "34"], "3/10") | dict.fromkeys(["01", "12", "13", "14"], "1/20"),
    [1, -1, None, None, None],
)
WRONG_SIGN = _case(
    dict.fromkeys(["01", "12"], "3/10")
    | dict.fromkeys(["03", "14", "15", "16"], "4/5")
    | dict.fromkeys(["45", "46", "56"], "1"),
    [1, *[None] * 6],
    "5",
)

# Not PSD: a path of unit weights, labeled in three ways.
HUB = _case({"02": "1", "12": "1"}, [1, 1, None])
LABELED_HUB = _case({"01": "1", "12": "1"}, [1, -1, None])
UNLABELED_HUB = _case({"01": "1/4", "12": "1", "23": "1"}, [1, None, None, None])
# S_UU has a negative eigenvalue that is rational, so every ordered field has it.
STAR = _case({"02": "8/9", "12": "1", "23": "1"}, [1, None, None, None])

NO_LOOPS = ExactCase.of([[0, 1], [1, 0]], [1, None], 0)
HEAVY = ExactCase.of([[2, 1], [1, 2]], [1, None], 0)

# Searched in this order for a case that breaks a claim by missing just one of its hypotheses.
BREAKERS = (
    *(ONE_EDGE, DUPLICATES, UNLABELED_DUPLICATES, PATH, STRAY_VERTEX),
    *(HUB, LABELED_HUB, STAR, UNLABELED_HUB),
    *(NO_LOOPS, HEAVY, ONE_EDGE.at_gamma("1"), HUB.at_gamma("1/3"), HUB.at_gamma("1/6")),
    *(HUB.at_gamma("1/2"), UNLABELED_HUB.at_gamma("1/8")),
)
