"""Proofs for all sizes that Coq's kernel checks, from the matrix entries up.

`printing` writes the definitions and statements, and `witnesses` the theorems on particular graphs.
`theories` holds what is written by hand, and `kernel` compiles and audits the whole.
docs/coq.md says what is trusted.
"""
