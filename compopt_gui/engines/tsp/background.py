"""Long work on a large input, on a thread that the run need not wait for.

At millions of cities one sort takes seconds, and a library's solver cannot poll at all. So the
caller polls instead. Once interrupted, it leaves the thread to end at the work's own next poll.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from compopt_gui.contract.errors import Cancelled, Interrupted

ResultT = TypeVar("ResultT")
_POLL_SECONDS = 0.03
_GRACE_SECONDS = 0.05  # for the work to notice an interruption, and to offer what it has


def call(
    work: Callable[[Interrupted], ResultT], interrupted: Interrupted, *, is_long: bool
) -> ResultT:
    """Return `work(interrupted)`, or raise `Cancelled`. It must change nothing that is in use."""
    if not is_long:
        return work(interrupted)
    abandoned, pool = threading.Event(), ThreadPoolExecutor(1)
    try:
        outcome = pool.submit(copy_context().run, work, lambda: abandoned.is_set() or interrupted())
        while not wait([outcome], _POLL_SECONDS).done:
            if interrupted() and not wait([outcome], _GRACE_SECONDS).done:
                raise Cancelled
        return outcome.result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False)
