"""What the bounds look like: the fractional edges of a linear program, and a 1-tree."""

import numpy as np

from compopt_gui.contract.wording import number
from compopt_gui.engines.tsp.frame import TourFrame
from compopt_gui.views.colours import tint
from compopt_gui.views.easel import Easel
from compopt_gui.views.tsp.current import CurrentTour
from compopt_gui.views.view import Key, Scene

_WHOLE = 1 - 1e-5
_SHARES_UP_TO = 36  # fractional edges in sight that have their shares written on them
_MARKS_UP_TO = 3000  # cities in sight


def _tell_bound(frame: TourFrame) -> str:
    bound = frame.values["bound"]
    return "" if np.isnan(bound) else f"Bound {number(bound, 6)}"


class Program(CurrentTour):
    title = "Linear program"

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        return scene.method.name == "exact"

    def caption_of(self, frame: TourFrame) -> str:
        return _tell_bound(frame)

    def keys(self, scene: Scene) -> list[Key]:
        keys = [Key("Whole", "red"), Key("Fraction", "teal", "dashed"), Key("Cut", "orange", "box")]
        if scene.frame and (scene.frame.numbers.get("depth") or scene.frame.proposed.size):
            keys += [Key("Forced", "yellow"), Key("Barred", "muted", "dashed")]
        return keys

    def draw_tour(self, easel: Easel, scene: Scene) -> None:
        frame, width = scene.frame, self.line_width()
        if frame is None or frame.shares is None:
            return
        band = tint(self.theme, "orange", 0.3)
        for members in frame.cuts:
            inside = frame.edges[np.isin(frame.edges, members).all(axis=1)]
            self.stroke(easel, inside, band, 6 * width)
            easel.dots(self.sight.pixels(members), 4.2 * width, band)
        self.stroke(easel, frame.proposed, "yellow", width + 7, alpha=0.7)
        self.stroke(easel, frame.removed, "muted", 1.5, dashed=True)
        is_whole = frame.shares > _WHOLE
        self.stroke_many(easel, frame.edges[is_whole, 0], frame.edges[is_whole, 1], "red")
        parts, shares = frame.edges[~is_whole], frame.shares[~is_whole]
        for level in np.unique(np.ceil(4 * shares)).tolist():
            alike = parts[np.ceil(4 * shares) == level]
            self.stroke(easel, alike, "teal", width * (0.35 + level / 4), dashed=True)
        self.highlight(easel, frame.changed)
        if not scene.playing:
            texts = [number(round(share, 2)) for share in shares.tolist()]
            self.write_on(easel, parts, texts, "teal", _SHARES_UP_TO)


class OneTree(CurrentTour):
    title = "1-tree"

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        return scene.method.name == "held-karp"

    def caption_of(self, frame: TourFrame) -> str:
        return _tell_bound(frame)

    def keys(self, scene: Scene) -> list[Key]:
        return [Key("1-tree", "teal"), Key("Leaf", "blue", "ring"), Key("Fork", "orange", "dot")]

    def draw_tour(self, easel: Easel, scene: Scene) -> None:
        frame, sight, width = scene.frame, self.sight, self.line_width()
        if frame is None or frame.excess is None:
            return
        self.stroke_many(easel, frame.edges[:, 0], frame.edges[:, 1], "teal")
        if sight.count <= _MARKS_UP_TO:
            pixels, excess = sight.pixels(sight.seen), frame.excess[sight.seen]
            easel.rings(pixels[excess < 0], 3.1 * width, "blue", 0.8 * width, filled=True)
            easel.dots(pixels[excess > 0], 3.1 * width, "orange")
