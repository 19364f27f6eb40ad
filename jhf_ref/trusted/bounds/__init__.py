"""Enclosures of one step of a recipe, for graphs of any size."""
