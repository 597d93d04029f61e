"""Shares the interpreter with worker threads, and collects garbage without a stall."""

import ctypes
import gc
import sys
import threading
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QTimer

from compopt_gui.contract import courtesy
from compopt_gui.views import turns

_LIBRARY = 60  # modules
_SURVIVORS = 4000  # objects that have outlived a collection, before the next full one
_COLLECT_MS = 250
_TRIM_EVERY = 40  # rounds


class Housekeeping(QTimer):
    """At work for as long as it is entered.

    Python's collector, if it ran on a worker, would free widgets there and crash; so it runs here.
    """

    def __enter__(self) -> None:
        self._before = gc.isenabled(), sys.getswitchinterval()
        gc.disable()
        sys.setswitchinterval(2e-4)
        _watch_loading()
        self._survivors = self._modules = self._rounds = 0
        self.timeout.connect(lambda: turns.later(self, self._collect))
        self.start(_COLLECT_MS)

    def __exit__(self, *_: object) -> None:
        self.stop()
        sys.setswitchinterval(self._before[1])
        if self._before[0]:
            gc.enable()

    def _collect(self) -> None:
        self._rounds += 1
        if self._rounds % _TRIM_EVERY == 0 and (trim := _trimmer()):
            threading.Thread(target=trim, args=(0,), daemon=True).start()
        if len(sys.modules) > self._modules + _LIBRARY:
            # A library's objects never die, and looking through them all would stall the window.
            self._modules, self._survivors = len(sys.modules), 0
            gc.freeze()
        elif self._survivors > _SURVIVORS:
            self._survivors = 0
            gc.collect()
        else:
            self._survivors += _count_young() - gc.collect(1)


def _count_young() -> int:
    """In one call, so that no worker runs while the list lives: a half-built tuple that is held
    elsewhere cannot be resized, and its thread gets a `SystemError`."""
    return sum(map(len, map(gc.get_objects, [0])))


@cache
def _trimmer() -> Callable[[int], int] | None:
    """glibc keeps the memory of freed runs, hundreds of megabytes, until it is asked for it."""
    return getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


@cache  # a hook cannot be removed, so it is added once
def _watch_loading() -> None:
    sys.addaudithook(courtesy.while_loading)
