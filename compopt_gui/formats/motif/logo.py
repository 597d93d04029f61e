"""A sequence logo as polygons, after Schneider and Stephens (1990), and as a picture file.

`resources/fonts/outlines.json` holds flattened outlines from the bundled Inter SemiBold, under the
licence beside it. For each character it has polygons as x, y, x, y, ..., upwards in thousandths of
a capital's height; a hole runs clockwise.
"""

import json
import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compopt_gui import resources
from compopt_gui.contract.records import Array
from compopt_gui.engines.motif.sites import column_bits, shares_of

_NUCLEOTIDES = {"A": "green", "C": "blue", "G": "yellow", "TU": "red"}
RESIDUES = {  # by chemistry
    "AVLIPWFM": ("text", "Hydrophobic"),
    "GSTYC": ("green", "Polar"),
    "QN": ("purple", "Amide"),
    "KRH": ("blue", "Basic"),
    "DE": ("red", "Acidic"),
}
_INKS = {
    "green": "#2b9348",
    "blue": "#2f62e0",
    "yellow": "#f5b700",
    "red": "#dc3545",
    "purple": "#8748d8",
    "text": "#1b2130",
}
_COLUMN, _HEIGHT, _LEFT, _BELOW, _MARGIN, _TYPE = 26, 130, 38, 22, 8, 8  # points
_PIXELS, _OVERSAMPLING = 4, 2  # to a point, in a PNG


class Letter(NamedTuple):
    symbol: str
    column: int
    bottom: float  # bits
    height: float


class Drawing(NamedTuple):
    width: int
    height: int
    shapes: list[tuple[str, list[Array]]]  # an ink, and the polygons of one figure; y points up


def colour_of(symbol: str, symbols: str) -> str:
    """The name of a theme colour."""
    groups = _NUCLEOTIDES if len(symbols) == 4 else {k: v[0] for k, v in RESIDUES.items()}
    return next((colour for group, colour in groups.items() if symbol in group), "faint")


def stacks(counts: Array, symbols: str) -> Iterator[Letter]:
    """Each column is as high as its information, with the commonest letter on top."""
    heights = shares_of(counts) * column_bits(counts)[:, None]
    for column, row in enumerate(heights.tolist()):
        bottom = 0.0
        for height, symbol in sorted(zip(row, symbols, strict=True)):
            if height > 1e-9:
                yield Letter(symbol, column, bottom, height)
                bottom += height


@cache
def outline(symbol: str) -> list[Array]:
    """A capital, stretched to fill the unit square. I keeps its narrow shape."""
    polygons = _glyphs()[symbol]
    low, high = np.vstack(polygons).min(axis=0), np.vstack(polygons).max(axis=0)
    room = np.array([1.5 * (high - low)[0] * (symbol == "I"), 0])
    return [(polygon - low + room) / (high - low + 2 * room) for polygon in polygons]


@cache
def _glyphs() -> dict[str, list[Array]]:
    stored = json.loads((resources.FOLDER / "fonts" / "outlines.json").read_bytes())
    return {key: [np.reshape(p, (-1, 2)) / 1000 for p in value] for key, value in stored.items()}


def drawing_of(counts: Array, symbols: str) -> Drawing:
    ink, most = _INKS["text"], math.log2(len(symbols))
    per_bit, right = _HEIGHT / most, _LEFT + _COLUMN * len(counts)
    shapes = []
    for symbol, column, bottom, height in stacks(counts, symbols):
        corner = _LEFT + _COLUMN * (column + 0.04), _BELOW + per_bit * bottom
        size = 0.92 * _COLUMN, per_bit * height
        shapes.append(
            (_INKS[colour_of(symbol, symbols)], [p * size + corner for p in outline(symbol)])
        )
    shapes.append((ink, _box(_LEFT - 4, _BELOW, 0.8, _HEIGHT)))
    for bits in range(int(most) + 1):
        y = _BELOW + per_bit * bits
        shapes.append((ink, _box(_LEFT - 8, y - 0.4, 4.8, 0.8)))
        shapes.append((ink, [p + np.array([_LEFT - 14, y]) for p in _words(str(bits))]))
    for column in range(len(counts)):
        middle = _LEFT + _COLUMN * (column + 0.5), _BELOW / 2
        shapes.append((ink, [p + middle for p in _words(str(column + 1))]))
    middle = _MARGIN + 2, _BELOW + _HEIGHT / 2
    shapes.append((ink, [p[:, ::-1] * (-1, 1) + middle for p in _words("bits")]))
    return Drawing(right + _MARGIN, _BELOW + _HEIGHT + _MARGIN, shapes)


def _box(x: float, y: float, width: float, height: float) -> list[Array]:
    return [np.array([(0, 0), (width, 0), (width, height), (0, height)]) + np.array([x, y])]


def _words(text: str) -> list[Array]:
    """Centred on the origin."""
    polygons, x = [], 0.0
    for character in text:
        glyph = _glyphs()[character]
        left, right = np.vstack(glyph)[:, 0].min(), np.vstack(glyph)[:, 0].max()
        polygons += [polygon + np.array([x - left, 0]) for polygon in glyph]
        x += right - left + 0.14
    return [(polygon - ((x - 0.14) / 2, 0.5)) * _TYPE for polygon in polygons]


def write_svg(drawing: Drawing, path: Path) -> None:
    width, height, shapes = drawing
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}">'
    ]
    for ink, polygons in shapes:
        rings = (" ".join(f"{x:.2f},{height - y:.2f}" for x, y in p.tolist()) for p in polygons)
        lines.append(f'<path fill="{ink}" d="{"".join(f"M{ring}Z" for ring in rings)}"/>')
    path.write_text("\n".join([*lines, "</svg>\n"]), encoding="ascii")


def write_pdf(drawing: Drawing, path: Path) -> None:
    """One page of filled paths, which needs only four objects of ISO 32000."""
    operators = []
    for ink, polygons in drawing.shapes:
        operators.append(" ".join(f"{part / 255:.3f}" for part in bytes.fromhex(ink[1:])) + " rg")
        for polygon in polygons:
            first, *rest = (f"{x:.2f} {y:.2f}" for x, y in polygon.tolist())
            operators.append(f"{first} m {' l '.join(rest)} l h")
        operators.append("f")
    content = "\n".join(operators)
    objects = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {drawing.width} {drawing.height}] "
        "/Resources << >> /Contents 4 0 R >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
    )
    text, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    path.write_bytes((text + table + trailer).encode("ascii"))


def write_png(drawing: Drawing, path: Path) -> None:
    from PIL import Image, ImageDraw

    scale = _PIXELS * _OVERSAMPLING
    image = Image.new("RGB", (drawing.width * scale, drawing.height * scale), "white")
    pen = ImageDraw.Draw(image)
    for ink, polygons in drawing.shapes:
        for x, y in (polygon.T for polygon in polygons):
            is_hole = x @ np.roll(y, -1) < y @ np.roll(x, -1)
            points = np.column_stack([x, drawing.height - y]) * scale
            pen.polygon(points.ravel().tolist(), "white" if is_hole else ink)
    image.reduce(_OVERSAMPLING).save(path, "PNG", dpi=(72 * _PIXELS,) * 2)
