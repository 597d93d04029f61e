"""Draws runs for export on a board of their own, at a chosen size and in a chosen theme."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QEvent, Qt, QThread
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from compopt_gui.contract.errors import Cancelled, InputError, check_limit
from compopt_gui.contract.parameters import Parameters, option
from compopt_gui.runs.lockstep import Lockstep
from compopt_gui.runs.pace import Pace
from compopt_gui.views import picture, turns
from compopt_gui.views.board import Board
from compopt_gui.views.card import Card
from compopt_gui.views.comparison import ComparisonBoard
from compopt_gui.views.theme import TEXT_SIZE, Theme
from compopt_gui.views.view import Scene

MOST_PIXELS = 100_000_000
_POINTS = 0.75  # to a pixel


class Look(Parameters):
    view: str | None = option(None, "The title of one view, to draw it alone.", unset="all")
    width: int = option(1000, "In pixels at 96 dpi.", low=300, high=8000)
    height: int | None = option(None, "In pixels at 96 dpi.", low=200, high=8000)
    dpi: int | None = option(
        None,
        "Of a PNG or film; 96 gives one dot to a pixel.",
        label="Resolution (dpi)",
        low=48,
        high=1200,
    )
    font_size: float = option(
        TEXT_SIZE * _POINTS,
        "Of ordinary text; lines follow it.",
        label="Font size (pt)",
        low=5,
        high=40,
    )
    theme: Literal["light", "dark"] = option("light", "Light is drawn on white.")


class Reel(Parameters):
    seconds: float | None = option(None, "The film's length.", above=0, high=3600)
    rate: int = option(20, "Pictures to a second.", label="Pictures a second", low=1, high=50)


class Studio:
    """Make it, `pose` it and take its pictures on Qt's thread; `frames` may run on any."""

    def __init__(
        self,
        problem: str,
        scenes: Sequence[Scene],
        look: Look,
        *,
        lock: str = "progress",
        like: Board | None = None,
        filmed: bool = False,
    ) -> None:
        self.scenes = [replace(s, printed=True, filmed=filmed, playing=False) for s in scenes]
        self.density = (look.dpi or (96 if filmed else 192)) / 96
        height = look.height or round(0.66 * look.width)
        check_limit(look.width * height * self.density**2, MOST_PIXELS, "pixels in a picture")
        theme = Theme(look.theme == "dark", look.font_size / _POINTS / TEXT_SIZE)
        runs = [scene.run for scene in scenes if scene.run]
        self.lockstep = Lockstep(runs, lock) if runs else None
        self.board: Board | ComparisonBoard = (
            ComparisonBoard(self.lockstep, theme)
            if self.lockstep and len(runs) > 1
            else Board(problem, theme)
        )
        for card in self.board.cards:
            card.wait()  # it may not be in the picture
        self.board.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.board.setFixedSize(look.width, height)
        self.board.show()
        self.pose([scene.frame for scene in scenes])
        if isinstance(self.board, Board) and like is not None:
            self.board.copy_pose(like)
        try:
            self._choose(look.view, filmed=filmed)
        except InputError:
            self.close()
            raise

    def frames(self, step: int, interrupted: Callable[[], bool]) -> list[Any]:
        assert self.lockstep is not None
        steps = zip(self.lockstep.runs, self.lockstep.steps_with(step), strict=True)
        return [run.seeker.frame(own, interrupted) for run, own in steps]

    def pose(self, frames: Sequence[Any], *, playing: bool = False) -> None:
        scenes = [
            replace(s, frame=f, playing=playing) for s, f in zip(self.scenes, frames, strict=True)
        ]
        if isinstance(self.board, Board):
            self.board.present(scenes[0])
        else:
            self.board.present(scenes)

    def image(self) -> QImage:
        self._settle()
        return picture.image_of(self.board, self.density)

    def preview(self, density: float, show: Callable[[QImage], object]) -> None:
        """Make the image over several turns of the event loop, and show it unless closed since."""

        def steps() -> Iterator[object]:
            for card in self._cards():
                card.resume()
                yield None
            self._settle()
            for card in self._cards():
                yield from card.view.prepare_picture()
            for image in picture.image_in_parts(self.board, density, self._cards()):
                yield image
            if self.board.isVisible():
                show(image)

        turns.gradually(self.board, steps())

    def still(self, suffix: str) -> bytes | QImage:
        self._settle()
        return picture.picture_of(self.board, suffix, self.density)

    def film(
        self,
        path: Path,
        steps: tuple[int, int],
        reel: Reel,
        on_qt_thread: Callable[[Callable[[], QImage]], QImage],
        interrupted: Callable[[], bool],
        report: Callable[[float], None],
    ) -> None:
        """Write those steps as a film, paced as playback is."""
        from PIL import Image

        from compopt_gui.formats.film import write_film

        assert self.lockstep is not None
        pace, span = Pace(self.lockstep.runs[self.lockstep.lead].recording), steps[1] - steps[0]
        seconds = reel.seconds or min(pace.seconds, 0.7 * (span + 1))
        places = np.linspace(
            pace.position(steps[0]), pace.position(steps[1]), max(2, round(seconds * reel.rate))
        )

        def drawn(index: int) -> Image.Image:
            if interrupted():
                raise Cancelled
            frames = self.frames(round(pace.step(places[index])), interrupted)

            def take() -> QImage:
                self.pose(frames, playing=span / seconds > 8 and index < len(places) - 1)
                return self.image()

            image = on_qt_thread(take).convertToFormat(QImage.Format.Format_RGBX8888)
            report((index + 1) / len(places))
            return Image.frombytes(
                "RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "RGBX"
            )

        write_film(path, drawn, len(places), reel.rate)

    def close(self) -> None:
        self.board.hide()
        self.board.deleteLater()
        if not QThread.currentThread().loopLevel():  # or it would die in Python's own teardown
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _choose(self, title: str | None, *, filmed: bool) -> None:
        board = self.board
        if isinstance(board, ComparisonBoard):
            titles, found = board.titles(), title is None or board.turn_to(title)
        else:
            titles = [one for card in board.cards for one in card.titles()]
            board.alone = next(
                (card for card in board.cards if title and card.turn_to(title)), None
            )
            board.sentence.setVisible(filmed or title is None)
            found = title is None or board.alone is not None
            self.pose([scene.frame for scene in self.scenes])
        if not found:
            raise InputError(f"There is no view {title!r}. Choose from: {', '.join(titles)}.")

    def _cards(self) -> list[Card]:
        return [card for card in self.board.cards if card.isVisible()]

    def _settle(self) -> None:
        for card in self._cards():
            card.resume()
        for _ in range(3):  # a layout's change can ask for another
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
