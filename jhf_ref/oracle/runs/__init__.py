"""A run from end to end: of a program, a fuzzer or a Python function, and its report."""
