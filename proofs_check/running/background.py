"""A second process, which may save time but never decides whether a check is made."""

import multiprocessing
import signal
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeAlias

Work: TypeAlias = Callable[[], Iterable[tuple[Hashable, Any]]]  # It yields results by name.


@contextmanager
def in_background(work: Work) -> Iterator[Callable[[Hashable], Any]]:
    """A function that waits for the named result, and gives None if the process ends without it."""
    # Not an executor, whose idle worker would outlive a killed gate. This one ends by itself.
    context = multiprocessing.get_context("spawn")
    received = dict[Hashable, Any]()
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_send, args=(work, sender))

    def awaited(name: Hashable) -> Any:
        with suppress(EOFError, OSError):
            while name not in received:
                arrived, result = receiver.recv()
                received[arrived] = result
        return received.get(name)

    with sender:
        worker.start()
    try:
        yield awaited
    finally:
        worker.terminate()
        worker.join()
        receiver.close()


def _send(work: Work, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the gate's to answer.
    with suppress(BrokenPipeError):
        for result in work():
            sender.send(result)
