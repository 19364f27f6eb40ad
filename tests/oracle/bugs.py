"""Planted bugs: each is a sound solver with one thing changed."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import cg

from tests.oracle.solvers import ConjugateGradients, Literal, rest

sound = Literal()
joint = sound.joint_harmonic


@dataclass(frozen=True)
class Bug:
    solver: object
    slip: str | None = None  # the diagnosis that it should get
    op: str = "joint_harmonic"


def given(op="joint_harmonic", **changes):
    """The sound solver, after each named argument has gone through a function of them all."""

    def solver(**arguments):
        changed = {name: change(**arguments) for name, change in changes.items()}
        return getattr(sound, op)(**arguments | changed)

    return solver


def then(change, op="joint_harmonic"):
    """The sound solver, whose main output then goes through `change`."""

    def solver(**arguments):
        name, value = next(iter(getattr(sound, op)(**arguments).items()))
        return {name: change(value, **arguments)}

    return solver


def with_step(op="joint_harmonic", base=Literal, **steps):
    return getattr(type("Changed", (base,), steps)(), op)


def centered(W, labeled, y, gamma):
    return {"f": joint(W, labeled, y - y.mean(), gamma)["f"] + y.mean()}


def r_package(W, labeled, y, gamma):
    """The author's package at its defaults: centered labels, and S = (D + I/1000)⁻¹W."""
    ridged = with_step(smoother=lambda self, W: W / (W.sum(axis=1, keepdims=True) + 1e-3))
    return {"f": ridged(W, labeled, y - y.mean(), gamma)["f"] + y.mean()}


def overwrite_labels(f, labeled, y, **_):
    f[labeled] = y
    return f


def single_precision(W, labeled, y, gamma):
    fit = joint(W.astype(np.float32), labeled, y.astype(np.float32), gamma)
    return {"f": fit["f"].astype(np.float32)}


def normalized(self, W):
    degrees = W.sum(axis=1)
    return np.eye(len(W)) - W / np.sqrt(np.outer(degrees, degrees))


def gamma_in_laplacian(self, W, U, gamma):
    return (self.laplacian(W) + gamma * np.eye(len(W))) @ self.smoother(W)


def gamma_on_every_entry(self, W, U, gamma):
    return self.laplacian(W) @ self.smoother(W) + gamma


def swapped_factors(self, W, U, gamma):
    K = self.smoother(W) @ self.laplacian(W)
    K[U, U] += gamma
    return K


def jittered(size):
    return lambda self, A, B: np.linalg.solve(A + size * np.eye(len(A)), B)


def negated(self, A, B):
    return -np.linalg.solve(A, B)


def printed(style):
    return then(lambda f, **_: [float(format(x, style)) for x in f])


def wrong_y_u(W, labeled, y, gamma):
    f = joint(W, labeled, y, gamma)["f"]
    return {"f": f, "y_u": f[rest(W, labeled)]}


def minus_one_is_missing(W, labeled, y, gamma):
    return {"f": joint(W, labeled[y != -1], y[y != -1], gamma)["f"]}


def product_of_blocks(self, W, U, gamma):
    K, UU = Literal.penalized(self, W, U, gamma), np.ix_(U, U)
    K[UU] = self.laplacian(W)[UU] @ self.smoother(W)[UU] + gamma * np.eye(len(U))
    return K


def gamma_times_degrees(self, W, U, gamma):
    return self.laplacian(W) @ self.smoother(W) + gamma * np.diag(W.sum(axis=1))


def overrelaxed(self, A, b):
    x = np.zeros_like(b)
    for _ in range(60):
        x += 2.5 * (b - A @ x) / A.diagonal()
    return x


def unswapped_right_side(self, A, b):
    _, lower, upper = linalg.lu(A)
    return np.linalg.solve(lower @ upper, b)


def capped(steps):
    def solve(self, A, b):
        return cg(A, b, rtol=1e-15, maxiter=steps, M=np.diag(1 / A.diagonal()))[0]

    return solve


def swept(self, A, b):
    """Jacobi's method, as after 8,192 steps."""
    step = np.eye(len(A)) - A / A.diagonal()[:, None]
    x = np.linalg.solve(A, b)
    return x - np.linalg.matrix_power(step, 8192) @ x if len(A) < 50 else x


def single_past(n):
    return lambda self, A, b: np.linalg.solve(A.astype("f4" if len(A) > n else "f8"), b)


def strongest(count):
    return lambda W, **_: W * (W >= np.sort(W)[:, [-min(count, len(W))]])


CLAMPED, AVERAGE = "clamped_harmonic", "nadaraya_watson"
no_loops = {"W": lambda W, **_: W - np.diag(W.diagonal())}

# fmt: off
BUGS = {
    "centered labels": Bug(centered, "centered-labels"),
    "dropped diagonal": Bug(given(**no_loops), "dropped-diagonal"),
    "dropped diagonal in the average": Bug(given(AVERAGE, **no_loops), "dropped-diagonal", AVERAGE),
    "unit diagonal": Bug(given(W=lambda W, **_: W + np.diag(1 - W.diagonal())), "forced-diagonal"),
    "normalized Laplacian": Bug(with_step(laplacian=normalized), "normalized-laplacian"),
    "normalized Laplacian, clamped":
        Bug(with_step(CLAMPED, laplacian=normalized), "normalized-laplacian", CLAMPED),
    "Y for f": Bug(lambda W, labeled, y, gamma: sound.response(W, labeled, y, gamma),
                   "y-returned-for-f"),
    "labels written over f": Bug(then(overwrite_labels), "clamped-boundary"),
    "clamped estimator": Bug(lambda gamma, **rest: sound.clamped_harmonic(**rest),
                             "clamped-boundary"),
    "gamma doubled": Bug(given(gamma=lambda gamma, **_: 2 * gamma), "gamma-scaled"),
    "gamma over n": Bug(given(gamma=lambda gamma, W, **_: gamma / len(W)), "gamma-scaled"),
    "gamma squared": Bug(given(gamma=lambda gamma, **_: gamma**2), "gamma-scaled"),
    "gamma ignored": Bug(given(gamma=lambda **_: 0), "gamma-ignored"),
    "gamma in the Laplacian": Bug(with_step(penalized=gamma_in_laplacian), "gamma-on-wrong-block"),
    "gamma on every entry": Bug(with_step(penalized=gamma_on_every_entry), "gamma-on-wrong-block"),
    "labels assumed first": Bug(given(labeled=lambda labeled, **_: np.arange(len(labeled))),
                                "labeled-first"),
    "f left in labeled-first order":
        Bug(then(lambda f, W, labeled, **_: f[[*labeled, *rest(W, labeled)]]), "labeled-first"),
    "labeled sorted, y not": Bug(given(labeled=lambda labeled, **_: np.sort(labeled)),
                                 "labels-out-of-order"),
    "single precision": Bug(single_precision, "single-precision"),
    "W read as float32": Bug(given(W=lambda W, **_: W.astype(np.float32).astype(float)),
                             "single-precision"),
    "four decimals": Bug(printed(".4f"), "digits-lost"),
    "six digits": Bug(printed(".6g"), "digits-lost"),
    "twelve digits": Bug(printed(".12g"), "digits-lost"),
    "jitter 1e-6": Bug(with_step(solve=jittered(1e-6)), "jitter"),
    "jitter 1e-10": Bug(with_step(solve=jittered(1e-10)), "jitter"),
    "jitter, clamped": Bug(with_step(CLAMPED, solve=jittered(1e-8)), "jitter", CLAMPED),
    "M transposed": Bug(then(lambda M, **_: M.T, "M_LL"), "transposed", "M_LL"),
    "Gamma transposed":
        Bug(then(lambda G, **_: G.T, "Gamma_LL_gamma"), "transposed", "Gamma_LL_gamma"),
    "P transposed": Bug(then(lambda P, **_: P.T, "P"), "transposed", "P"),
    "zeros": Bug(then(lambda f, **_: 0 * f)),
    "signs": Bug(then(lambda f, **_: np.sign(f))),
    "clipped": Bug(then(lambda f, y, **_: f.clip(min(y.min(), 0), max(y.max(), 0))), "clipped"),
    "clipped at twice the labels":
        Bug(then(lambda f, y, **_: f.clip(-2 * abs(y).max(), 2 * abs(y).max()))),
    "swapped factors": Bug(with_step(penalized=swapped_factors)),
    "columns normalized": Bug(with_step(smoother=lambda self, W: W / W.sum(axis=0)),
                              "columns-normalized"),
    "dropped minus": Bug(with_step(solve=negated), "sign-of-y-u"),
    "dropped minus, clamped": Bug(with_step(CLAMPED, solve=negated), "sign-of-y-u", CLAMPED),
    "small weights dropped": Bug(given(W=lambda W, **_: W * (W > 1e-6 * W.max()))),
    "early stop": Bug(with_step(base=ConjugateGradients, tolerance=1e-6), "stopped-early"),
    "product of blocks": Bug(with_step(penalized=product_of_blocks), "product-of-blocks"),
    "gamma times D": Bug(with_step(penalized=gamma_times_degrees), "gamma-times-degrees"),
    "overrelaxed": Bug(with_step(solve=overrelaxed), "diverged"),
    "overrelaxed, clamped": Bug(with_step(CLAMPED, solve=overrelaxed), "diverged", CLAMPED),
    "b not swapped": Bug(with_step(solve=unswapped_right_side)),
    "250 steps": Bug(with_step(solve=capped(250)), "stopped-early"),
    "300 steps, clamped": Bug(with_step(CLAMPED, solve=capped(300)), "stopped-early", CLAMPED),
    "8,192 sweeps": Bug(with_step(CLAMPED, solve=swept), op=CLAMPED),
    "float32 past 512": Bug(with_step(solve=single_past(512))),
    "pseudoinverse":  # It leaves out the slowest modes, as an early stop does.
        Bug(with_step(solve=lambda self, A, b: np.linalg.pinv(A, 1e-7) @ b), "stopped-early"),
    "weights under 1e-12 dropped": Bug(given(W=lambda W, **_: W * (W > 1e-12 * W.max()))),
    "weights raised to epsilon":
        Bug(given(AVERAGE, W=lambda W, **_: np.maximum(W, 2**-52 * (W > 0))), op=AVERAGE),
    "256 weights a row": Bug(given(W=strongest(256))),
    "256 labels": Bug(given(labeled=lambda labeled, **_: labeled[:256], y=lambda y, **_: y[:256])),
    "f_U for y_u": Bug(wrong_y_u),
    "-1 means unlabeled": Bug(minus_one_is_missing, "minus-one-unlabeled"),
    "guarded division": Bug(
        with_step("predict", smoother=lambda self, W: W / (W.sum(axis=1, keepdims=True) + 1e-20)),
        op="predict"),
    "labeled block for its Schur complement": Bug(
        lambda W, labeled: sound.laplacian(W)[np.ix_(labeled, labeled)], op="Delta_star_LL"),
    "bandwidth doubled": Bug(
        given("kernel_graph", bandwidth=lambda bandwidth, **_: 2 * bandwidth), op="kernel_graph"),
}
# fmt: on
