"""The clamped and the Nadaraya-Watson estimators, whose weights are never negative."""
