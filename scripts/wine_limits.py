"""Works round limits of Wine 8, in its Python and in an app built there; never in the product."""

import sys
import time
from importlib.util import find_spec


def _ignore_desktop_settings(module):
    """Qt aborts when it asks Wine for the desktop's colours."""
    module.QGuiApplication.setDesktopSettingsAware(False)


def _use_plain_clocks(module):
    """Dask waits to see Windows' coarse clock stand still, and Wine's never does."""
    module.time, module.monotonic = time.time, time.monotonic


class _AfterImport:
    def __init__(self, changes):
        self.changes = changes

    def find_spec(self, name, *_):
        if (change := self.changes.pop(name, None)) is None:
            return None
        spec = find_spec(name)
        execute = spec.loader.exec_module

        def exec_module(module):
            execute(module)
            change(module)

        spec.loader.exec_module = exec_module
        return spec


_CHANGES = {"PySide6.QtGui": _ignore_desktop_settings, "distributed.metrics": _use_plain_clocks}
sys.meta_path.insert(0, _AfterImport(_CHANGES))
