"""`kernels.py FOLDER` compiles the kernels that the app ships, into FOLDER/kernels.

Running every method, on its examples and in the tests, shows which kernels and signatures are used.
Those are then compiled, but not run, for each processor level, so the machine that builds needs
none of those levels itself.
"""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from processors import LEVELS, numba_settings

from compopt_gui.engines.compiling import cache

_SURVEYS = (
    ["-m", "compopt_gui", "prepare"],
    ["-m", "pytest", "-q", "tests/engines"],
    ["-m", "pytest", "-q", "tests/formats", "tests/test_contract.py", "tests/test_traces.py"],
)


def build(folder: Path) -> None:
    used = folder / "used"
    shutil.rmtree(folder, ignore_errors=True)

    def run(job: tuple[list[str], dict[str, str]]) -> None:
        subprocess.run([sys.executable, *job[0]], env=os.environ | job[1], check=True)

    surveys = [(arguments, {"COMPOPT_CACHE": str(used)}) for arguments in _SURVEYS]
    levels = [
        ([__file__, "--again", str(used)], numba_settings(level) | {"COMPOPT_CACHE": str(folder)})
        for level in LEVELS
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for jobs in (surveys, levels):
            list(pool.map(run, jobs))


def compile_again(used: Path) -> None:
    for file in sorted(used.rglob("*.kernel")):
        (module, name, signature), _ = pickle.loads(cache.content_of(file))
        if module.startswith("compopt_gui."):
            getattr(import_module(module), name).build(signature)


if sys.argv[1] == "--again":
    compile_again(Path(sys.argv[2]))
else:
    build(Path(sys.argv[1]))
