"""Seeded random problems of every kind, each with a right answer and a wrong one."""

import numpy as np

import jhf_ref as jhf
from jhf_ref.errors import JhfError, JhfWarning, silenced
from jhf_ref.methods import METHODS

PARAMETERS = {
    "joint": [{"gamma": gamma} for gamma in (0, 0, 1e-9, 0.3, 50, np.inf)],
    "soft": [{"eta": eta} for eta in (1e-6, 0.3, 100)],
    "spreading": [{"alpha": alpha} for alpha in (0, 0.01, 0.99)],
}


def graph(random, method):
    """Often with several components, weak links, isolated vertices or no loops."""
    n = random.integers(2, 14)
    spread = random.choice([0, 1, 30])
    W = (random.random((n, n)) < random.uniform(0.1, 0.5)) * 10 ** random.uniform(
        -spread, 0, (n, n)
    )
    if not (METHODS[method].takes_directed and random.random() < 0.3):
        W = np.triu(W) + np.triu(W, 1).T
    if method == "joint":
        W += np.diag(random.choice([0, 0.9, 1.5]) * W.sum(axis=1))
    return W * random.choice([1, 1e-40, 1e40])


def labels(random, n):
    """Measurements, and each way of coding classes."""
    classes = random.integers(3, size=n)
    kinds = [
        random.normal(size=n),
        random.normal(size=(n, 2)) * [1e-9, 1e9],
        classes - 1.0,
        np.where(classes, 1 / 3, -0.5),
        np.where(classes, 1000.0, 1001.0),
        np.where(classes, 0.0, 1.0),
        np.eye(3)[classes],
        2 * np.eye(3)[classes] - 1,
        np.eye(3)[classes] * random.uniform(1, 2, (n, 1)),
        random.dirichlet([1, 1], n),
        np.zeros(n),
    ]
    y = kinds[random.integers(len(kinds))]
    y[random.permutation(n)[: random.integers(1, n)]] = np.nan
    return y


def pair_of_reports(random, method):
    """On the library's fit, and on a spoiled one."""
    W = graph(random, method)
    y = labels(random, len(W))
    own = random.choice(PARAMETERS.get(method, [{}]))
    asked = {"method": method, "tolerance": random.choice([1e-6, 1e-3]), **own}
    fit = getattr(jhf, METHODS[method].function)
    if random.random() < 0.25:
        names = np.where(
            np.isnan(y.reshape(len(y), -1)[:, 0]), np.nan, random.integers(3, size=len(y))
        )
        scores = fit(
            W, np.where(np.isnan(names)[:, None], np.nan, names[:, None] == range(3)), **own
        ).f
        answers = scores.argmax(axis=1), random.integers(4, size=len(y))
        return [jhf.verify_classes(W, names, answer, **asked) for answer in answers]
    f = fit(W, y, **own).f
    noise = np.nanmax(abs(y), axis=0) * asked["tolerance"] * random.choice([1e-3, 0.5, 2, 1e3])
    spoiled = f + (noise + 1e-300) * random.choice([-1, 0, 1], f.shape)
    return [jhf.verify(W, y, answer, **asked) for answer in (f, spoiled)]


def drawn_reports(method, count, seed=0):
    """Pairs of a report and one with the other verdict on the same problem, in both orders."""
    random = np.random.default_rng(seed)
    found = 0
    while found < count:
        try:
            with silenced(JhfWarning):
                reports = pair_of_reports(random, method)
        except JhfError:  # It has no unique minimizer.
            continue
        if [report.verdict for report in reports] == ["right", "wrong"]:
            found += 2
            yield from (reports, reports[::-1])


def tampered(document, opposite):
    """False certificates: each witness of the two, with a verdict that its answer does not have."""
    for witness in (document["witness"], opposite["witness"]):
        for judged in {document["judged"], opposite["judged"]}:
            # Judging less can make a wrong answer right.
            if document["verdict"] == "right" or judged != "scores" or document["judged"] == judged:
                yield document | {
                    "verdict": opposite["verdict"],
                    "witness": witness,
                    "judged": judged,
                }
