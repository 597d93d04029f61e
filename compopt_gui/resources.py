"""Where the icons, fonts, desktop files and manual are: in the package, or in a checkout's root."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
FOLDER = _ROOT / "resources"
MANUAL = _ROOT / "docs"
