"""scikit-learn estimators on the float64 path. docs/estimators.md is their manual."""

from jhf_ref.errors import needs_extra

with needs_extra("sklearn"):
    from jhf_ref.estimators._labeled import LabeledKFold, labeled_scorer
    from jhf_ref.estimators._models import JointHarmonicClassifier, JointHarmonicRegressor

__all__ = ["JointHarmonicClassifier", "JointHarmonicRegressor", "LabeledKFold", "labeled_scorer"]
