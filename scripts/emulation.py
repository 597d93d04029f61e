"""Other systems' Pythons, with their own wheels, on x86-64 Linux. Standard library only.

Each is made under build/, from conda-forge's Python by micromamba, and imports this checkout.
"""

import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from environment import ROOT, SetUpError, install_missing, run, say, virtual_python

UNAVAILABLE = 77  # the exit status where this machine cannot do it, as automake's for "skipped"


def require(needs: dict[str, str]) -> None:
    """Exit with UNAVAILABLE, and say why, unless the emulator is there or can be installed."""
    try:
        if (sys.platform, platform.machine()) != ("linux", "x86_64"):
            raise SetUpError("This needs Linux on x86-64.")
        if not shutil.which("micromamba"):
            raise SetUpError("This needs micromamba on the PATH, to fetch the other Python.")
        install_missing(needs)
        if missing := [name for name in needs if not (shutil.which(name) or os.path.exists(name))]:
            raise SetUpError(f"This needs {', '.join(missing)}.")
    except SetUpError as error:
        say(str(error))
        sys.exit(UNAVAILABLE)


def stamp_of(folder: Path) -> Path:
    """Return the file that exists once `folder` has been set up from the present declarations."""
    declarations = (ROOT / "pyproject.toml", ROOT / "constraints.txt", Path(sys.argv[0]))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, declarations)) + bytes(ROOT))
    return folder / f"ready-{digest.hexdigest()[:12]}"


def make_python(prefix: Path, conda_platform: str) -> None:
    say(f"Making {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
    wanted = ["--platform", conda_platform, "--channel", "conda-forge", "python=3.11"]
    run([*create, *wanted], "Python could not be fetched; see above.")


def install_wheels(
    site_packages: Path, wheel_platform: str, wanted: Sequence[str] = (), pins: Sequence[str] = ()
) -> None:
    """Install CompOpt's libraries, with `pins` in place of their lines in constraints.txt.

    Unlike pip, uv goes by the environment markers of the target.
    """
    lines = [*(ROOT / "constraints.txt").read_text().splitlines(), *pins]
    site_packages.mkdir(parents=True, exist_ok=True)
    constraints = site_packages / "constraints.txt"
    constraints.write_text("\n".join({line.partition("=")[0]: line for line in lines}.values()))
    install = [str(virtual_python("emulation")), "-m", "uv", "pip", "install", "--quiet"]
    target = ["--target", str(site_packages), "--python-platform", wheel_platform]
    versions = ["--python-version", "3.11", "--constraints", str(constraints)]
    project = ["--compile-bytecode", "--requirements", str(ROOT / "pyproject.toml")]
    run([*install, *target, *versions, *project, *wanted], "The wheels could not be installed.")
