"""The packaged app's entry: the command, a child process, or the smoke test."""

import os
import sys

from processors import choose_level

for name in ("stdout", "stderr"):  # a windowed .exe has none
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115

choose_level()
if sys.argv[1:2] == ["--child"]:
    from compopt_gui.engines.child import serve

    serve()
elif sys.argv[1:2] == ["--smoke-test"]:
    from smoke import smoke_test

    sys.exit(smoke_test(sys.argv[2]))
else:
    from compopt_gui.cli import main

    sys.exit(main())
