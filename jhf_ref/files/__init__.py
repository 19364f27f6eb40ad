"""The one reader of users' files, and their writing, for every command.

`formats` opens a file and reads arrays, `text` splits its first rows, and `sheets` reads its
columns. `edges`, `vectors` and `table` give the columns their roles, and `graphs` aligns them.
The file or an option declares each reading. The graph may veto a reading, but never chooses one.

Import from the modules: `command`, `options` and `writing` load no NumPy, so `--help` stays quick.
"""
