"""The one reader of users' files, and their writing, for every command.

`formats` opens a file, `arrays` and `matrices` read the binary ones, `text` splits the first rows
of the others, and `sheets` and `numbers` read their columns. `edges`, `values` and `table` give the
columns their roles, and `graphs` aligns them.

The file or an option declares each reading. The data may veto a reading, but never chooses one.
A reader returns what it did not use, and `accounting` decides what becomes of that.

Import from the modules: `options` and `writing` load no NumPy, so `--help` stays quick.
"""
