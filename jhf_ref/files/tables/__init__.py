"""Tables as people save them: `readings` splits a file into rows, `sheets` finds the header,
`cells` reads numbers, and `table` gives each column its role.
"""
