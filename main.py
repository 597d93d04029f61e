#!/usr/bin/env python3
"""Starts CompOpt from a checkout. The first start makes `.venv`; arguments go to `compopt-gui`."""

import contextlib
import os
import sys


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may run this file
        print("CompOpt needs Python 3.11 or newer.", file=sys.stderr)
        return 1
    from scripts import environment

    arguments = sys.argv[1:]
    try:
        python = environment.virtual_python()
        opens_window = all(map(os.path.exists, arguments))
        if arguments[:1] == ["render"] or (opens_window and environment.has_display()):
            environment.require_system_packages(window=opens_window)
    except environment.SetUpError as error:
        print(error, file=sys.stderr)
        return 1
    return environment.hand_over([str(python), "-P", "-m", "compopt_gui", *arguments])


if __name__ == "__main__":
    status = main()
    if status and os.name == "nt" and sys.stdin and sys.stdin.isatty():
        with contextlib.suppress(EOFError):  # the null device passes for a terminal too
            input("Press Enter to close.")  # after a double click, the console would vanish
    sys.exit(status)
