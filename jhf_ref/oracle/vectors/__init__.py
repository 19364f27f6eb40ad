"""The vectors: what a case holds, the operations, and the tiers."""
