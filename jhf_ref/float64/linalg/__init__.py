"""Algorithms on matrices, which know nothing of labels."""
