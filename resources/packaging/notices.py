"""Gathers the licence notices of all that the app holds."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|\.spdx$", re.IGNORECASE)
_INTRODUCTION = """\
CompOpt comes with the software listed below. Each one's notices are in the folder of its name.

Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and other contributors, and are used,
unchanged, under the GNU Lesser General Public License, version 3 (Qt/LGPL-3, which adds to
Qt/GPL-3). They are separate shared libraries in the app's folder, which you may replace with your
own builds. Their source is at https://download.qt.io/official_releases/, and the notices of the
code that Qt itself includes at https://doc.qt.io/qt-6/licenses-used-in-qt.html.

"""


def gather(sources: Iterable[str], folder: Path) -> None:
    """Fill `folder` with notices, given the files from which the app was made."""
    shutil.rmtree(folder, ignore_errors=True)
    bundled = {Path(source).resolve() for source in sources}
    notices = {
        "Python": [_python_licence()],
        "Qt": list((HERE / "licences").iterdir()),
        "Fonts": [HERE.parent / "fonts" / "LICENSE.txt"],
    }
    for distribution in distributions():
        files = {Path(file.locate()).resolve() for file in distribution.files or ()}
        if files & bundled and distribution.name != "compopt-gui":
            notices[f"{distribution.name}-{distribution.version}"] = _notices_of(distribution)
        bundled -= files
    notices |= _system_notices(bundled)
    for name, paths in notices.items():
        (folder / name).mkdir(parents=True)
        for index, path in enumerate(paths):
            is_taken = (folder / name / path.name).exists()
            shutil.copyfile(path, folder / name / (f"{index}-" * is_taken + path.name))
    listing = "\n".join(sorted(notices, key=str.lower))
    (folder / "README.txt").write_text(f"{_INTRODUCTION}{listing}\n", encoding="utf-8")


def _notices_of(distribution: Distribution) -> list[Path]:
    """Its licence files, and its metadata, which names the licence and the authors."""
    return [
        Path(file.locate())
        for file in distribution.files or ()
        if file.name == "METADATA" or (_NOTICE.search(str(file)) and ".py" not in file.suffix)
    ]


def _python_licence() -> Path:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return next(path for folder in folders for path in folder.glob("LICENSE*.txt"))


def _system_notices(bundled: set[Path]) -> dict[str, list[Path]]:
    """Those of the Debian packages whose shared libraries PyInstaller has copied."""
    if not shutil.which("dpkg-query"):
        return {}
    patterns = [f"*/{path.name}" for path in bundled if path.is_relative_to("/usr/lib")]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    packages = {line.partition(":")[0] for line in owners.stdout.splitlines()}
    files = {package: Path("/usr/share/doc", package, "copyright") for package in packages}
    return {package: [path] for package, path in files.items() if path.exists()}
