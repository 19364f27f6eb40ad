"""What the commands share that is no file: exit statuses, streams, signals, progress and wording.

Import from the modules. None of them loads NumPy, so `--help` stays quick.
"""
