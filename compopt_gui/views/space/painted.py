"""Shapes to an image without OpenGL: far ones first, each in one colour. Too slow to orbit."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from compopt_gui.contract.records import Array
from compopt_gui.views.space.camera import projected
from compopt_gui.views.space.render import Lines, Mesh, Shape

_LIFT = 0.004  # in depth, so that lines that lie on a mesh stay in sight
_AT_ONCE = 6000  # pieces
_Piece = tuple[float, list[QPointF], list[int], float]  # depth, corners, colour and pen width


def paint(shapes: Sequence[Shape], matrix: Array, size: QSize, density: float) -> Iterator[QImage]:
    """As `render`, but by stages: it gives the image time and again, and last when it is done."""
    image = QImage(size * density, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    pieces = [piece for shape in shapes for piece in _pieces(shape, matrix)]
    pieces.sort(key=lambda piece: -piece[0])
    with QPainter(image) as painter:
        painter.scale(density, density)
        for done, (_, corners, colour, width) in enumerate(pieces):
            if done % _AT_ONCE == 0:
                yield image
            if len(corners) == 2:
                painter.setPen(QPen(QColor(*colour), width))
                painter.drawLine(*corners)
                continue
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(*colour))
            if len(corners) == 3:
                painter.drawConvexPolygon(corners)
            else:
                painter.drawEllipse(corners[0], width / 2, width / 2)
    yield image


def _pieces(shape: Shape, matrix: Array) -> Iterator[_Piece]:
    seen, colours = projected(matrix, shape.vertices), np.atleast_2d(shape.colours)
    colours = np.broadcast_to(colours, (len(seen), colours.shape[1]))
    if isinstance(shape, Mesh):
        groups, width = np.asarray(shape.triangles), 0.0
        depths = seen[groups, 2].mean(axis=1)
    else:
        groups, width = np.arange(len(seen)).reshape(-1, 1 + isinstance(shape, Lines)), shape[2]
        depths = seen[groups, 2].min(axis=1) - _LIFT
    points = [QPointF(x, y) for x, y in seen[:, :2].tolist()]
    inks = colours[groups].mean(axis=1).astype(int)
    for depth, group, ink in zip(depths.tolist(), groups.tolist(), inks.tolist(), strict=True):
        yield depth, [points[index] for index in group], ink, width
