"""Lets work on other threads give way to a window that is late.

Python shares the GIL evenly, so a busy worker makes everything that the window does take two or
three times as long. A loop of very short kernels can even starve it.
"""

import threading
from time import perf_counter, sleep

_LATE, _STUCK = 0.02, 0.2  # seconds; a stuck window may be waiting for this very work
_window_was_free = [0.0]


def beat() -> None:
    """For the window's thread to call every few milliseconds, while there is work."""
    _window_was_free[0] = perf_counter()


def give_way() -> None:
    """Wait while the window is late. Call it holding no lock that the window may want."""
    while _LATE < perf_counter() - _window_was_free[0] < _STUCK:
        if threading.current_thread() is threading.main_thread():
            return
        sleep(0.001)


def while_loading(event: str, _: object) -> None:
    """An audit hook: importing a library and loading its kernels poll nothing of ours."""
    if event in ("exec", "import", "pickle.find_class"):
        give_way()
