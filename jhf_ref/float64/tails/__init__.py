"""The tails of a fit: the scores that are too small for its solver to have resolved.

A solver's error is absolute, but a classifier reads the signs and the order of scores of any size.
`doubt` and `cancellation` say where a fit may have lost those, `sweep` solves there again, and
`steps` joins them for each step of a recipe.
"""
