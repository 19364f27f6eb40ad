"""The iterative solver of large sparse graphs, which the joint and the clamped fit share."""
