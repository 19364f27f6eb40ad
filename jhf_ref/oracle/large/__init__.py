"""Cases too large to store: built from seeds or from a user's files, and solved on the spot."""
