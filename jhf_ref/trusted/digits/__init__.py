"""Proved bounds in Arb's arithmetic, to any number of digits. See docs/reference.md."""
