"""What the trials found on each route."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from jhf_ref.errors import JhfWarning, silenced
from jhf_ref.float64.system import Route
from proofs_check.routes.trials import trials


@dataclass(frozen=True)
class RouteResult:
    """A route is undecided if no trial reached it, so that a new one cannot be forgotten."""

    route: str
    status: Literal["passed", "failed", "undecided"]
    instances: int
    largest: int
    detail: str = ""


def check_routes(seed: int = 0, *, stop_at_failure: bool = False) -> list[RouteResult]:
    """Run the trials, and give one result for each route of the float64 path."""
    sizes: dict[str, list[int]] = defaultdict(list)
    failures: dict[str, str] = {}
    for trial in trials(seed):
        instance, routes = trial.instance(), list[str]()
        try:
            with silenced(JhfWarning):
                routes, check = trial.run(instance)
                for route in routes:
                    sizes[route].append(len(instance.y))
                check()
        except Exception as error:  # A crash of the code under test is a failure like any other.
            for route in routes or [trial.meant_for]:
                failures.setdefault(route, f"on {instance.name}: {type(error).__name__}: {error}")
            if stop_at_failure:
                break

    results = []
    for route in map(str, Route):
        count, largest = len(sizes[route]), max(sizes[route], default=0)
        if route in failures:
            results.append(RouteResult(route, "failed", count, largest, failures[route]))
        elif count:
            results.append(RouteResult(route, "passed", count, largest))
        else:
            results.append(RouteResult(route, "undecided", 0, 0, "no trial reached this route"))
    return results
