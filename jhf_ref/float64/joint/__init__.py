"""The joint estimator. `routes` says which of the other modules solves a problem."""
