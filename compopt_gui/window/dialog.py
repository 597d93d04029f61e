"""The base of our dialogs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from compopt_gui.window.screen_fit import fit_to_screen
from compopt_gui.window.style import dress
from compopt_gui.window.tasks import Tasks


class Dialog(QDialog):
    """Closing it ends its tasks, and deletes it."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setContentsMargins(12, 12, 12, 12)
        dress(self)
        self.tasks = Tasks(self)
        self.finished.connect(self.tasks.let_go)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        fit_to_screen(self)
