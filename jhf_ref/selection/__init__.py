"""Choose bandwidth or loops, and γ, by cross-validation: for the estimators and `jhf solve`.

`graphs` gives W at each setting, `responses` codes the labels, `search` scores the settings, and
`model` fits the best.
"""
