"""A queue of work for the window's thread, which gives each piece its own turn of the event loop.

Making a view, painting, taking a task's outcome and collecting garbage each take up to some tens of
milliseconds. Several in one turn would be a stall; this way, clicks and keys get in between.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QObject, QTimer
from shiboken6 import isValid


class _Job(NamedTuple):
    owner: QObject
    call: Callable[[], object]


class _Queue(QTimer):
    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance(), interval=0, singleShot=True)
        self.jobs: deque[_Job] = deque()
        self.paints: deque[_Job] = deque()
        self.may_paint = True
        self.timeout.connect(self._take_turn)

    def _take_turn(self) -> None:
        is_painting = bool(self.paints) and (self.may_paint or not self.jobs)
        self.may_paint = not is_painting
        if line := self.paints if is_painting else self.jobs:
            owner, call = line.popleft()
            self.start()  # the job may run an event loop of its own, or fail
            if isValid(owner):
                call()
            self.start()  # behind the timers that fell due meanwhile


@cache
def _queue() -> _Queue:
    return _Queue()


def later(owner: QObject, call: Callable[[], object]) -> None:
    """Make the call after those that wait already, unless its owner has been deleted by then."""
    _queue().jobs.append(_Job(owner, call))
    _queue().start()


def next_of_all(owner: QObject, call: Callable[[], object]) -> None:
    """As `later`, but before anything else, even painting."""
    _queue().jobs.appendleft(_Job(owner, call))
    _queue().may_paint = False
    _queue().start()


def gradually(owner: QObject, steps: Iterator[object]) -> None:
    """Run a generator, with a turn for each stretch up to a `yield`."""

    def advance() -> None:
        for _ in steps:
            gradually(owner, steps)
            break

    later(owner, advance)


def paint(owner: QObject, call: Callable[[], object]) -> None:
    """As `later`, but painting has every other turn, however much else waits."""
    _queue().paints.append(_Job(owner, call))
    _queue().start()


def are_waiting(*, painting: bool = False) -> bool:
    """Whether there is work in the queue. Playback never ends painting, so that counts if asked."""
    return bool(_queue().jobs or (painting and _queue().paints))
