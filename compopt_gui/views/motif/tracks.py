"""The sequences with their sites, over the probability of each start in the held-out one."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from compopt_gui.contract.records import Array
from compopt_gui.contract.wording import count, number, shorten
from compopt_gui.views.easel import NOTE, SMALL, Easel, text_width
from compopt_gui.views.motif.chances import draw_chances
from compopt_gui.views.motif.focus import Chooser, Focus, Shown
from compopt_gui.views.motif.sheet import Sheet, tell_site
from compopt_gui.views.pixels import Mapping, in_sight
from compopt_gui.views.theme import Theme
from compopt_gui.views.ticks import tick_spacing, tick_values, write_ticks
from compopt_gui.views.view import Key, tip

_STRIP, _AXIS, _TALLEST_ROW = 54, 18, 40  # pixels
_THIN_ROW = 4  # pixels, under which rows are plain lines
_MOST_ROWS = 1000  # that are drawn
_OTHER_MOTIFS = ("purple", "teal", "pink", "red")


class Tracks(Sheet):
    title = "Sequences"

    def __init__(self, theme: Theme, focus: Focus) -> None:
        super().__init__(theme, focus)
        self.chooser = Chooser(theme, focus)
        self.tools.append(self.chooser)
        self._gutter, self._has_masks = 0.0, False
        self._drawn: object = None
        self._backdrop = self.add_sketch(self._draw_sequences, cached=True)

    def insets(self) -> tuple[float, float, float, float]:
        """What the rows leave over goes to the bars."""
        px, height = self.theme.px, self.box.height()
        below = max(px(_STRIP + _AXIS + 8), height / 4, height - self.rows * px(_TALLEST_ROW))
        return self._gutter, 0, px(4), below

    def show_sites(self, shown: Shown) -> None:
        sequences, frame, theme = shown.sequences, shown.scene.frame, self.theme
        if sequences is not self._drawn:
            self._drawn, longest = sequences, text_width(theme, sequences.names[:200])
            self._has_masks = bool(sequences.letters.max(initial=0) == sequences.size)
            is_named = sequences.count <= 40
            self._gutter = np.clip(longest * is_named + theme.px(8), theme.px(52), theme.px(96))
            self.fit(max(sequences.lengths.max(), 1), sequences.count)
            self._backdrop.update()
        self.chooser.offer(frame)
        keys = [Key("Site", "blue", "box"), Key("Held out", "orange", "box")] * bool(frame)
        if self._earlier():
            keys.append(Key("Before", "orange", "dashed"))
        if sequences.planted is not None:
            keys.append(Key("Planted", "green", "ring"))
        keys += [Key(f"Motif {place}", colour, "box") for place, colour, *_ in self._others()[:5]]
        if self._has_masks:
            keys.append(Key("Masked", "muted", "box"))
        if frame is not None and frame.copies is not None:
            keys.append(Key("Copy", "yellow", "box"))
        has_chain = shown.chain is not None and len(frame.sites) > 1
        caption = f"Chain {(shown.chain or 0) + 1} of {len(frame.sites)}" if has_chain else ""
        self.label(caption, keys or tip("Scroll to zoom in on the letters", shown.scene))

    def _earlier(self) -> int:
        """Where the held-out sequence's site was before the step, if there was a step."""
        shown = self.shown
        return int(shown.scene.frame.before[shown.chain]) if shown.is_step else 0

    def _others(self) -> list[tuple[int, str, Array, int]]:
        """The finished motifs but the one on show: number, colour, sites and width."""
        frame = self.shown.scene.frame
        return [
            (place + 1, _OTHER_MOTIFS[place % len(_OTHER_MOTIFS)], motif.sites, motif.width)
            for place, motif in enumerate(frame.found if frame else ())
            if not np.array_equal(motif.sites, self.shown.sites)
        ]

    def _rows(self, mapping: Mapping) -> Array:
        body = self.body()
        seen = in_sight(mapping, 1, 0, body.bottom(), self.shown.sequences.count)
        return np.arange(seen.start, seen.stop, 1 + len(seen) // _MOST_ROWS)

    def _letter_size(self, mapping: Mapping) -> float:
        """Of the type, or 0 where there is no room for letters."""
        size = min(1.3 * mapping.scale[0], 0.66 * mapping.scale[1]) / self.theme.scale
        return min(size, 15) if size >= 7 / self.theme.scale else 0

    def _rows_box(self) -> QRectF:
        return self.body().adjusted(-2, 0, 2, 1)

    def _draw_sequences(self, easel: Easel) -> None:
        mapping, body, px = easel.mapping, self.body(), self.theme.px
        rows, lengths = self._rows(mapping), self.shown.sequences.lengths
        self._draw_names(easel, rows)
        y = easel.height - px(_AXIS) / 2 + 1
        easel.rule(body.left(), body.right(), easel.height - px(_AXIS), "border")
        write_ticks(easel, (body.left() + px(8), body.right()), y, whole=True, shift=-0.5)
        easel.write("Position", (0, y), side="left", size=NOTE)
        with easel.within(self._rows_box()):
            if mapping.scale[1] < _THIN_ROW:
                rows = rows[:: max(1, int(0.5 / mapping.scale[1]))]
                _draw_spans(easel, rows, 0 * rows, lengths[rows], "hover")
                return
            thickness, ink = (0.72, "grid") if self._letter_size(mapping) else (0.3, "border")
            for row in rows.tolist():
                bar = mapping.box(0, row + 0.5 - thickness / 2, lengths[row], thickness)
                easel.fill(bar, ink)
                self._draw_masks(easel, row, bar)
                self._draw_letters(easel, row, 0, lengths[row], "muted")

    def _draw_masks(self, easel: Easel, row: int, bar: QRectF) -> None:
        sequences, mapping = self.shown.sequences, easel.mapping
        seen = in_sight(mapping, 0, 0, easel.width, sequences.lengths[row])
        stride = max(1, int(1 / mapping.scale[0]))
        letters = sequences.letters[sequences.part(row)][seen.start : seen.stop : stride]
        edges = np.flatnonzero(np.diff(letters == sequences.size, prepend=False, append=False))
        alpha = 0.25 if self._letter_size(mapping) else 0.8
        for first, last in (seen.start + stride * edges).reshape(-1, 2).tolist():
            easel.fill(mapping.box(first, row, last - first) & bar, "muted", alpha)

    def _draw_letters(self, easel: Easel, row: int, first: int, last: int, ink: str) -> None:
        sequences, mapping = self.shown.sequences, easel.mapping
        if size := self._letter_size(mapping):
            seen = in_sight(mapping, 0, 0, easel.width, last)
            first, y = max(first, seen.start), mapping.y(row + 0.5)
            text = sequences.spell(sequences.letters[sequences.part(row)][first : seen.stop])
            for place, symbol in enumerate(text, first):
                easel.write(
                    symbol, (mapping.x(place + 0.5), y), ink, size=size, bold=ink != "muted"
                )

    def _draw_names(self, easel: Easel, rows: Array) -> None:
        """Names, where rows are tall enough; otherwise some of their numbers."""
        theme, body, room = self.theme, self.body(), self._gutter - self.theme.px(6)
        size = min(SMALL, 0.95 * easel.mapping.scale[1] / theme.scale)
        labels = {row: self.shown.sequences.names[row] for row in rows.tolist()}
        if size < 7 and len(rows):
            spacing = max(1, tick_spacing(rows[0], rows[-1], body.height() / theme.px(40)))
            ticks = tick_values(rows[0] + 1, rows[-1] + 1, spacing)
            labels, size = {round(tick) - 1: f"{round(tick):,}" for tick in ticks}, SMALL
        metrics = QFontMetricsF(theme.font(size))
        for row, name in labels.items():
            if theme.px(3) < (y := easel.mapping.y(row + 0.5)) < body.bottom():
                # Names often begin alike, so it is their middle that is left out.
                text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
                easel.write(text, (room, y), side="right", size=size)

    def sketch(self, easel: Easel) -> None:
        shown, mapping, body, px = self.shown, easel.mapping, self.body(), self.theme.px
        rows, held, top = self._rows(mapping), shown.held, body.bottom() + px(8)
        draw_chances(
            easel, QRectF(body.left(), top, body.width(), easel.height - px(_AXIS) - top), shown
        )
        with easel.within(self._rows_box()):
            if held is not None:
                easel.fill(
                    mapping.box(0, held, self.columns).adjusted(0, -0.5, 0, 0.5), "orange", 0.14
                )
            self._draw_copies(easel, rows)
            self._draw_planted(easel, rows)
            for _, ink, sites, width in self._others():
                self._draw_sites(easel, rows, sites, width, ink)
            if shown.scene.frame is not None:
                self._draw_sites(easel, rows[rows != held], shown.sites, shown.width, "blue")
            if shown.scene.frame is not None and held is not None:
                if self._earlier() not in (0, shown.sites[held]):
                    outline = _arrow(mapping, held, self._earlier(), shown.width)
                    easel.line(outline, "orange", 1.2, dashed=True)
                self._draw_sites(easel, np.array([held]), shown.sites, shown.width, "orange")

    def _draw_copies(self, easel: Easel, rows: Array) -> None:
        """A band over each copy, and the outline of a site in one, which is not counted."""
        shown, mapping = self.shown, easel.mapping
        if shown.scene.frame is None or (copies := shown.scene.frame.copies) is None:
            return
        owners = shown.sequences.owners(copies[:, 0])
        seen = np.flatnonzero(np.isin(owners, rows))
        seen = seen[:: 1 + len(seen) // (2 * _MOST_ROWS)]
        spans = copies[seen] - shown.sequences.offsets[owners[seen], None]
        for row, (first, last) in zip(owners[seen].tolist(), spans.tolist(), strict=True):
            easel.fill(mapping.box(first, row + 0.14, last - first, 0.72), "yellow", 0.4)
        if shown.copied is not None and mapping.scale[1] >= _THIN_ROW:
            for row in rows[shown.copied[rows] != 0].tolist():
                easel.line(_arrow(mapping, row, shown.copied[row], shown.width), "blue", 1.2)

    def _draw_planted(self, easel: Easel, rows: Array) -> None:
        """A frame around each true site, which a found site fills."""
        sequences, (across, down) = self.shown.sequences, easel.mapping.scale
        if sequences.planted is None:
            return
        rows, width = rows[sequences.planted[rows] != 0], len(sequences.planted_word)
        firsts, slack = np.abs(sequences.planted[rows]) - 1, 1.5 / across
        if down < _THIN_ROW:
            _draw_spans(easel, rows, firsts - slack, firsts + width + slack, "green")
            return
        for row, first in zip(rows.tolist(), firsts.tolist(), strict=True):
            box = easel.mapping.box(first - slack, row + 0.04, width + 2 * slack, 0.92)
            easel.plate(box, "green", 0.15, rim="green", width=min(1.4, down / 7), radius=2)

    def _draw_sites(self, easel: Easel, rows: Array, sites: Array, width: int, ink: str) -> None:
        rows = rows[sites[rows] != 0]
        if easel.mapping.scale[1] < _THIN_ROW:
            firsts = np.abs(sites[rows]) - 1
            _draw_spans(easel, rows, firsts, firsts + width, ink)
            return
        for row, site in zip(rows.tolist(), sites[rows].tolist(), strict=True):
            easel.area(_arrow(easel.mapping, row, site, width), ink)
            self._draw_letters(easel, row, abs(site) - 1, abs(site) - 1 + width, "card")

    def _row_at(self, point: Array) -> int | None:
        is_above = self.mapping(point)[1] < self.body().bottom()
        return int(point[1]) if is_above and 0 <= point[1] < self.shown.sequences.count else None

    def click(self, point: Array, button: Qt.MouseButton) -> bool:
        if (row := self._row_at(point)) is not None and button == Qt.MouseButton.LeftButton:
            self.focus.pick(row)
        return False

    def describe(self, point: Array) -> str:
        shown, row, place = self.shown, self._row_at(point), int(np.floor(point[0]))
        sequences, chances = shown.sequences, shown.chances
        if row is None:
            if chances is None or not 0 <= place < chances.shape[1]:
                return ""
            strands = zip("+−", chances[:, place].tolist(), strict=False)
            return "\n".join(f"Start {place + 1:,} ({s}): p = {number(p, 3)}" for s, p in strands)
        lines = [f"{shorten(sequences.names[row], 80)}, {count(sequences.lengths[row], 'letter')}"]
        if 0 <= place < sequences.lengths[row]:
            letter = sequences.spell(sequences.letters[sequences.part(row)][place : place + 1])
            lines.append(f"Position {place + 1:,}: {letter}")
        if any(first <= place < last for first, last in shown.copies_in(row).tolist()):
            lines.append("A copy of earlier letters, so masked")
        if shown.copied is not None and shown.copied[row]:
            lines.append(f"Site in a copy: {tell_site(shown.copied[row], shown.width)}")
        if shown.scene.frame and shown.sites[row]:
            lines.append(f"Site: {tell_site(shown.sites[row], shown.width)}")
        if sequences.planted is not None and sequences.planted[row]:
            lines.append(
                f"Planted: {tell_site(sequences.planted[row], len(sequences.planted_word))}"
            )
        return "\n".join([*lines, "Click to hold it out, and again to follow the steps"])


def _draw_spans(easel: Easel, rows: Array, firsts: Array, lasts: Array, ink: str) -> None:
    mapping, pitch = easel.mapping, easel.mapping.scale[1]
    starts, ends = (
        np.column_stack([mapping.x(x).clip(-5, easel.width + 5), mapping.y(rows + 0.5)])
        for x in (firsts, lasts)
    )
    easel.segments(starts, ends, ink, 0.75 * pitch / easel.theme.scale * (pitch > 2))


def _arrow(mapping: Mapping, row: int, site: int, width: int) -> Array:
    """The outline of a site, pointing the way that it reads."""
    box = mapping.box(abs(site) - 1, row + 0.14, width, 0.72)
    box.setWidth(max(box.width(), 3))
    point = min(0.15 * box.height(), 0.2 * box.width()) * np.sign(site)
    tail, head = (box.left(), box.right())[:: 1 if site > 0 else -1]
    x = tail, head - point, head + point, head - point, tail, tail
    y = box.top(), box.top(), box.center().y(), box.bottom(), box.bottom(), box.top()
    return np.column_stack([x, y])
