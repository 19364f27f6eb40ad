"""Choose a graph and a parameter by cross-validation, for the estimators and `jhf solve`.

`graphs` gives W, `responses` codes the labels, `search` scores settings, and `model` fits the best.
"""
