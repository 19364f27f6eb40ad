"""Reading and writing files, for both commands.

Import from the modules: `command`, `writing` and `junit` load no NumPy, so `--help` stays quick.
"""
