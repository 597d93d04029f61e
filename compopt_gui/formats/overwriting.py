"""The one guard against writing over a file that the work in hand was read from.

`source.reading` reports every file that is read, and `output.replacing` asks before every file that
is written. A command is one piece of work; elsewhere, an input, a run or a sweep keeps its files.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path

from compopt_gui.contract.errors import InputError

_guarded: ContextVar[tuple[set[Path], ...]] = ContextVar("guarded", default=())


@contextmanager
def guarding(files: set[Path]) -> Iterator[set[Path]]:
    """Within this, each file that is read joins `files`, and none of them can be written."""
    token = _guarded.set((*_guarded.get(), files))
    try:
        yield files
    finally:
        _guarded.reset(token)


def note_read(path: str | PathLike[str]) -> None:
    for files in _guarded.get():
        files.add(Path(path).absolute())


def check_not_read(path: str | PathLike[str]) -> None:
    """Refuse a guarded file under any name: by a link, or in another letter case."""
    for file in set().union(*_guarded.get()):
        with suppress(OSError):
            if os.path.samefile(path, file):
                raise InputError(f"Writing {path} would destroy an input. Choose another name.")
