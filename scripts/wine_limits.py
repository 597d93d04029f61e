"""Works round a limit of Wine 8, in its Python and in an app built there; never in the product.

Qt aborts when it asks Wine for the desktop's colours, so it is told not to once it is imported.
"""

import sys
from importlib.util import find_spec


class _AfterQtGui:
    def find_spec(self, name, *_):
        if name != "PySide6.QtGui":
            return None
        sys.meta_path.remove(self)
        spec = find_spec(name)
        execute = spec.loader.exec_module

        def exec_module(module):
            execute(module)
            module.QGuiApplication.setDesktopSettingsAware(False)

        spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, _AfterQtGui())
