"""A user's program, as mypy and pyright must see it. It is checked, and never run.

Each line that ends in `type: ignore` must be an error, since an unused comment is one too.
"""

from fractions import Fraction
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import jhf_ref as jhf
from jhf_ref import oracle
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor

W = jhf.kernel_graph([[0.0], [0.4], [3.0]], bandwidth=0.5)
y = [1, None, -1]

fit = jhf.joint_harmonic(W, y, gamma=1, singular="limit", allow_saddle=True)
assert_type(fit.f, NDArray[Any])
assert_type(fit.error_estimate, float)
jhf.soft_harmonic(W, y, eta=np.float32(2))
jhf.joint_harmonic(W, y, gama=1)  # type: ignore
jhf.joint_harmonic(W, y, gamma="1")  # type: ignore
jhf.joint_harmonic(W, y, singular="ignore")  # type: ignore
jhf.clamped_harmonic(W, y, gamma=1)  # type: ignore
jhf.label_spreading(W, y)  # type: ignore
jhf.joint_harmonik(W, y)  # type: ignore
print(fit.radius)  # type: ignore

assert_type(jhf.exact.joint_harmonic(W, y, Fraction(1, 3)), jhf.exact.Fit)
assert_type(jhf.exact.quantities(W, y).M_LL, NDArray[Any])
jhf.exact.joint_harmonic(W, y, gama=1)  # type: ignore
jhf.exact.label_spreading(W, y, 0.5)  # type: ignore

assert_type(jhf.reference.soft_harmonic(W, y, 2, digits=30), jhf.reference.Fit)
assert_type(jhf.reference.quantities(W, y).M_LL, jhf.reference.Enclosure)
jhf.reference.clamped_harmonic(W, y, digit=30)  # type: ignore
jhf.reference.joint_harmonik(W, y)  # type: ignore

assert_type(jhf.quantities(W, y).M_LL, NDArray[Any])
assert_type(jhf.cross_validate(W, y, [0, 1]).best, float)
assert_type(jhf.cross_validate(W, y, method="soft", etas=[1]).best_eta, float)
assert_type(jhf.cross_validate(W, y).gammas, NDArray[Any])
print(jhf.cross_validate(W, y).best_gama)  # type: ignore
jhf.cross_validate(W, y, gamas=[1])  # type: ignore
print(jhf.quantities(W, y).M_LLL)  # type: ignore

report = jhf.verify(W, y, fit.f, gamma=1)
assert_type(report.error_upper, float)
assert_type(report.cause and report.cause.name, str | None)
jhf.verify(W, y, fit.f, method="spreading", alpha=0.2)
jhf.verify(W, y, fit.f, gama=1)  # type: ignore
jhf.verify_classes(W, y, y, alfa=1)  # type: ignore
print(report.verdikt)  # type: ignore

assert_type(oracle.cases("core", op="P"), list[oracle.Case])
oracle.cases(precision="float16")  # type: ignore
oracle.kases()  # type: ignore

JointHarmonicClassifier(gamma=[0, 1], n_neighbors=7)
assert_type(JointHarmonicClassifier().fit(W, y).gamma_, float | None)
JointHarmonicClassifier(gama=1)  # type: ignore
JointHarmonicClassifier(center=False)  # type: ignore
JointHarmonicRegressor(center=False, kernel="gaussian")
JointHarmonicRegressor(kernel="cosine")  # type: ignore
