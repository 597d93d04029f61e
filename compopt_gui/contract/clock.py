"""The clock that time limits go by. It stands still while a kernel is compiled or loaded.

Each thread has its own, which it shares with threads that run in a copy of its context. So one
run's compiling does not stop another's clock.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter


@dataclass
class _Clock:
    pauses: int = 0  # that have begun and not ended
    paused_at: float = 0.0
    lost: float = 0.0


_lock = threading.Lock()
_current: ContextVar[_Clock] = ContextVar("clock")


def now() -> float:
    clock = _own()
    with _lock:
        return (clock.paused_at if clock.pauses else perf_counter()) - clock.lost


@contextmanager
def paused() -> Iterator[None]:
    clock = _own()
    with _lock:
        clock.paused_at = clock.paused_at if clock.pauses else perf_counter()
        clock.pauses += 1
    try:
        yield
    finally:
        with _lock:
            clock.pauses -= 1
            clock.lost += 0 if clock.pauses else perf_counter() - clock.paused_at


def _own() -> _Clock:
    if (clock := _current.get(None)) is None:
        _current.set(clock := _Clock())
    return clock
