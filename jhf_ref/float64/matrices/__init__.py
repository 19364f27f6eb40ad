"""The paper's named matrices."""
