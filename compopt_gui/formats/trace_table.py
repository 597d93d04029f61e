"""A trace that is a table under a heading, as our exports are. Its cells may hold any name."""

import csv
import re
from collections.abc import Callable
from itertools import islice, product

from compopt_gui.formats.lines import Splitter
from compopt_gui.formats.output import unescaped

_LINES_ABOVE_HEADING = 10
_NUMBER = re.compile(r"([-+−]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?)\s*(?:[#%].*)?")  # and a remark


def table_splitter(start: str, is_heading: Callable[[list[str]], bool]) -> Splitter | None:
    """Return the splitter for a text that begins so, if it has such a heading, in lower case."""
    for line, separator in product(islice(start.splitlines(), _LINES_ABOVE_HEADING), ",;\t"):
        cells = [cell.strip(' "').lower() for cell in line.rstrip(separator).split(separator)]
        first = int(not cells[0])  # R and pandas put row numbers under no name
        if len(cells) > first + 1 and is_heading(cells[first:]):
            return _Rows(separator, first, len(cells)).split
    return None


class _Rows:
    def __init__(self, separator: str, first: int, width: int) -> None:
        self._separator, self._first, self._width = separator, first, width
        self._unfinished = ""  # a quoted cell may go on over lines

    def split(self, line: str) -> list[str]:
        line, self._unfinished = self._unfinished + line, ""
        try:
            (cells,) = csv.reader([line], delimiter=self._separator, skipinitialspace=True)
        except csv.Error:
            return [line]
        if line.count('"') % 2 and len(cells) < self._width and f'"{cells[-1]}' in line:
            self._unfinished = line + " "
            return []
        is_remark = line.startswith(("#", "%")) and len(cells) < self._width
        cells = [unescaped(cell.strip()) for cell in cells[self._first : self._width]]
        return [] if is_remark or not any(cells) else list(map(_with_point, cells))


def _with_point(cell: str) -> str:
    number = _NUMBER.fullmatch(cell)
    return number[1].replace(",", ".").replace("−", "-") if number else cell
