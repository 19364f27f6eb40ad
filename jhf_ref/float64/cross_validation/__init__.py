"""Cross-validation that hides labels but keeps their vertices in the graph."""
