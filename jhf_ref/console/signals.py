"""What happens when a run is interrupted or ended from outside."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_ENDING = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGINT")  # by name, since Windows lacks some


@contextmanager
def on_signals(handler: Callable[[int, Any], object], *names: str) -> Iterator[None]:
    """Handle these signals, by default Ctrl-C and a CI job's time limit, for the block."""
    with ExitStack() as restore:
        for each in signal.Signals:
            if each.name in (names or ("SIGINT", "SIGTERM")):
                previous = signal.signal(each, handler)
                restore.callback(signal.signal, each, previous)
        yield


@contextmanager
def cleaning_up(clean: Callable[[], None]) -> Iterator[None]:
    """Call `clean` however the block ends. By default SIGTERM would run no `finally`."""

    def clean_and_end(number: int, frame: object) -> None:
        clean()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # No other may set a handler.
            for each in signal.Signals:
                if each.name in _ENDING and signal.getsignal(each) == signal.SIG_DFL:
                    stack.enter_context(on_signals(clean_and_end, each.name))
        stack.callback(clean)
        yield
