"""Which checks a claim gets, on which graphs, and in which process."""
