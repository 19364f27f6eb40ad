"""Graphs: built from points or edges, renumbered, and scaled for the solvers."""
