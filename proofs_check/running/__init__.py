"""Which checks a claim gets, on which graphs, and in which process."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def on_signals(handler: Callable[[int, Any], object]) -> Iterator[None]:
    with ExitStack() as restore:
        for each in (signal.SIGINT, signal.SIGTERM):
            restore.callback(signal.signal, each, signal.signal(each, handler))
        yield
