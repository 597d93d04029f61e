"""A real window to time, on the display that is there."""

import os
import tempfile
from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from compopt_gui.views import turns
from compopt_gui.window.application import application
from compopt_gui.window.housekeeping import Housekeeping
from compopt_gui.window.main_window import MainWindow


class Screen(QObject):
    """Counts the window's repaints, and its longest stall."""

    def __enter__(self) -> "Screen":
        self._home = tempfile.TemporaryDirectory()
        os.environ["COMPOPT_HOME"] = self._home.name
        self.application = application()
        self._housekeeping = Housekeeping()
        self._housekeeping.__enter__()
        self.window = MainWindow()
        self.window.show()
        self.window.installEventFilter(self)
        self.painted: list[object] = []  # the frame on show at each repaint
        self.stall, self._beat = 0.0, perf_counter()
        self._pulse = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._note_beat)
        self._pulse.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._pulse.stop()
        self.window.shut_down()
        self.window.hide()
        self._housekeeping.__exit__()
        self._home.cleanup()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            self.painted.append(self.window.tab.playhead.frame)
        return False

    def until(self, condition: Callable[[], object]) -> float:
        began = perf_counter()
        while not condition():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            self.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as `exec` does
        return perf_counter() - began

    def wait(self, seconds: float) -> None:
        end = perf_counter() + seconds
        self.until(lambda: perf_counter() > end)

    def paint(self) -> None:
        """Paint what is waiting. `repaint` would skip it if the last paint was a moment ago."""
        self.application.sendPostedEvents(None, QEvent.Type.MetaCall)
        self.application.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        self.until(lambda: not turns.are_waiting(painting=True))

    def ready(self) -> None:
        tab = self.window.tab
        self.until(lambda: self.window.files.tasks.idle and tab.inputs.tasks.idle)
        self.until(lambda: tab.solving.tasks.idle)

    def solve(self, cut_off: float = 600) -> float:
        """Press Run, and give the seconds until the run has ended or been stopped."""
        self.ready()
        tab, began = self.window.tab, perf_counter()
        tab.run()
        self.until(lambda: not tab.solving.running or perf_counter() > began + cut_off)
        tab.solving.stop()
        self.until(lambda: not tab.solving.running)
        return perf_counter() - began

    def seek(self, step: int) -> float:
        """The seconds until that step is on screen."""
        began, playhead = perf_counter(), self.window.tab.playhead
        playhead.seek(step)
        self.until(lambda: playhead.settled)
        self.paint()
        return perf_counter() - began

    def frame_rate(self, start: float, seconds: float = 2.0) -> float:
        """Different frames painted a second, playing from that share of the run's film."""
        playhead = self.window.tab.playhead
        self.seek(round(playhead.pace.step(start)))
        self.painted.clear()
        playhead.play()
        self.wait(seconds)
        playhead.seek(0)
        return len({frame.step for frame in self.painted}) / seconds

    def _note_beat(self) -> None:
        now = perf_counter()
        self.stall, self._beat = max(self.stall, now - self._beat), now
