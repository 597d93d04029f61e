"""The exceptions that are part of normal use, and the usual ways to raise them."""

from collections.abc import Callable

Interrupted = Callable[[], bool]  # polled by long work: has Stop or the time limit come?


class InputError(ValueError):
    """Something that the user gave cannot be used; the message names the cause."""


class TimeLimitError(InputError):
    """The time limit came before there was any answer."""


class Cancelled(Exception):
    """Work was stopped before it had anything to show."""


def never() -> bool:
    return False


def heed(interrupted: Interrupted) -> None:
    if interrupted():
        raise Cancelled


def check_limit(count: float, limit: int, what: str) -> None:
    """Refuse an input that is past a stated limit, before any work is spent on it."""
    if count > limit:
        told = f"{count:,.0f}" if isinstance(count, float) else f"{count:,}"
        raise InputError(f"Too many {what}: {told}, and the limit is {limit:,}.")
