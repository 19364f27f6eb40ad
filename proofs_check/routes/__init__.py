"""Every route of the float64 path, at its real sizes, against answers that owe it nothing."""

from proofs_check.routes.tally import RouteResult, check_routes

__all__ = ["RouteResult", "check_routes"]
