"""The one fill kernel: Gotoh's recurrence on a tile of the matrix, in striped vectors.

The layout is Farrar's (Bioinformatics 23, 2007): lane n of vector k holds column n * vectors + k.
A gap that crosses lanes is found by one scan a row, and folded in while the next row is made.
Lanes hold scores above the tile's own floor, so narrow ones serve sequences of any length, and
saturation at that floor is the zero of Smith and Waterman. A tile that reaches the top of its
lanes is done again in wider ones.
"""

from typing import NamedTuple

from compopt_gui.contract.records import Array
from compopt_gui.engines import simd
from compopt_gui.engines.align.scoring import CODES
from compopt_gui.engines.jit import inline, kernel

LOWEST = -(2**40)
_ZERO, _ONE = simd.numbers(2)
SCORE, GAP = 0, 1  # a border holds its cells' scores, and the best gaps that leave them
# The rows of `Lanes.cells`, after a profile for each letter.
_SCORES, _GAPS, _LETTERS, KEPT = range(CODES, CODES + 4)


class Grid(NamedTuple):
    """A matrix cut into bands of rows and strips of columns, of which only borders are held."""

    x: Array
    y: Array
    table: Array
    gap_open: int
    gap_extend: int
    largest: int  # in size, of the scores and costs
    local: bool
    height: int
    width: int
    across: Array  # [band, SCORE or GAP, column]: the row above each band; two may take turns
    down: Array  # [strip, SCORE or GAP, row]: the column before each strip; likewise
    peaks: Array  # [band, strip]: the highest score


class Lanes(NamedTuple):
    cells: Array
    place: Array  # of each of a strip's columns, in a row of `cells`
    ready: Array  # the strip, plus 1, that each row of `cells` up to _LETTERS was made for


class Bench(NamedTuple):
    """Scratch for one thread, and what is known of the tile that was last kept in it."""

    narrow: Lanes
    middle: Lanes
    wide: Lanes
    held: Array  # scalars: band, strip, rows, bits, base


@inline
def _stripe(grid: Grid, lanes: Lanes, strip: int, columns: int, vectors: int) -> None:
    count = 8 * simd.BYTES // simd.lane_bits(lanes.cells)
    letters, y = lanes.cells[_LETTERS], grid.y[strip * grid.width :]
    for lane in range(count):
        for k in range(vectors):
            column = lane * vectors + k
            lanes.place[column] = k * count + lane
            letters[k * count + lane] = y[column] if column < columns else CODES
    lanes.ready[_LETTERS] = strip + 1


@inline
def _profile(grid: Grid, lanes: Lanes, strip: int, letter: int, size: int) -> None:
    profile, letters, scores = lanes.cells[letter], lanes.cells[_LETTERS], grid.table[letter]
    for place in range(size):
        profile[place] = scores[letters[place] & 31]
    lanes.ready[letter] = strip + 1


@kernel
def _sweep(
    grid: Grid, lanes: Lanes, band: int, strip: int, rows: int, base: int, group: int, phase: int
) -> int:
    """Fill a tile's first rows, with `base` taken off every score, and give its highest lane.

    With `group` 0 it writes the tile's far borders. Otherwise it keeps the maxima of each `group`
    rows, of which the first lacks `phase`. A kept row ends in the gaps that cross into its lanes.
    """
    cells, first_row, first_column = lanes.cells, band * grid.height, strip * grid.width
    count, floor = 8 * simd.BYTES // simd.lane_bits(cells), -(1 << simd.lane_bits(cells) - 1)
    columns = min(grid.width, len(grid.y) - first_column)
    vectors = (columns + count - 1) // count
    if lanes.ready[_LETTERS] != strip + 1:
        _stripe(grid, lanes, strip, columns, vectors)
    scores, gaps, nothing = cells[_SCORES], cells[_GAPS], simd.splat(cells, LOWEST)
    top, left = grid.across[band % len(grid.across)], grid.down[strip % len(grid.down)]
    right = grid.down[(strip + 1) % len(grid.down)]
    for k in range(vectors):
        simd.store(scores, k, nothing)
        simd.store(gaps, k, nothing)
    above, entering = top[SCORE, first_column + 1 :], top[GAP, first_column + 1 :]
    for column in range(columns):
        place = lanes.place[column]
        scores[place] = above[column] - base
        # The loop below takes one extension off before it looks.
        gaps[place] = max(entering[column] + grid.gap_extend - base, floor)

    opening, extension = simd.splat(cells, grid.gap_open), simd.splat(cells, grid.gap_extend)
    last_lane, last_vector = divmod(columns - 1, vectors)
    peak = crossing = nothing
    for i in range(first_row + 1, first_row + rows + 1):
        letter = grid.x[i - 1]
        if lanes.ready[letter] != strip + 1:
            _profile(grid, lanes, strip, letter, vectors * count)
        profile = cells[letter]
        made = cells[KEPT + i - first_row - 1] if group == 1 else scores
        ends = simd.fade(crossing, (vectors - 1) * grid.gap_extend)
        ends = simd.maximum(simd.load(scores, vectors - 1), ends)
        diagonal, sideways = simd.shift_in(ends, left[SCORE, i - 1] - base), nothing
        for k in range(vectors):
            up = simd.maximum(simd.load(scores, k), crossing)
            crossing = simd.subtract(crossing, extension)
            downward = simd.maximum(
                simd.subtract(simd.load(gaps, k), extension), simd.subtract(up, opening)
            )
            best = simd.maximum(simd.add(diagonal, simd.load(profile, k)), downward)
            peak = simd.maximum(peak, best)
            simd.store(gaps, k, downward)
            simd.store(made, k, simd.maximum(best, sideways))
            sideways = simd.maximum(
                simd.subtract(sideways, extension), simd.subtract(best, opening)
            )
            diagonal = up
        crossing = simd.shift_in(sideways, left[GAP, i] - base)
        crossing = simd.running_maximum(crossing, vectors * grid.gap_extend)

        if group == 1:
            scores = made
            simd.store(made, len(made) // count - 1, crossing)
        elif group:
            kept_row, within = divmod(i - first_row - 1 + phase, group)
            kept, fading = cells[KEPT + kept_row], crossing
            earlier = kept if within and i > first_row + 1 else scores
            for k in range(vectors):
                whole = simd.maximum(simd.load(scores, k), fading)
                simd.store(kept, k, simd.maximum(whole, simd.load(earlier, k)))
                fading = simd.subtract(fading, extension)
            simd.store(kept, len(kept) // count - 1, nothing)
        else:
            crossed = simd.lane(crossing, last_lane) - last_vector * grid.gap_extend
            right[SCORE, i] = base + max(scores[last_vector * count + last_lane], crossed)
            right[GAP, i] = base + max(simd.lane(sideways, count - 1), crossed - grid.gap_extend)

    highest = simd.largest(peak)
    if not group and highest < -floor - 1:
        for k in range(vectors):
            simd.store(scores, k, simd.maximum(simd.load(scores, k), crossing))
            crossing = simd.subtract(crossing, extension)
        bottom = grid.across[(band + 1) % len(grid.across)]
        below, leaving = bottom[SCORE, first_column + 1 :], bottom[GAP, first_column + 1 :]
        for column in range(columns):
            place = lanes.place[column]
            below[column] = base + scores[place]
            leaving[column] = base + max(
                gaps[place] - grid.gap_extend, scores[place] - grid.gap_open
            )
    return highest


@inline
def _extremes(values: Array, low: int, high: int) -> tuple[int, int]:
    for index in range(len(values)):
        low, high = min(low, values[index]), max(high, values[index])
    return low, high


@kernel
def sweep(
    grid: Grid, bench: Bench, band: int, strip: int, rows: int, group: int, phase: int
) -> int:
    """`_sweep` in the narrowest lanes that hold the tile. Gives its highest score."""
    i, j = band * grid.height, strip * grid.width
    top = grid.across[band % len(grid.across), SCORE, j + 1 : j + grid.width + 1]
    low, high = _extremes(top, -LOWEST, LOWEST)
    low, high = _extremes(grid.down[strip % len(grid.down), SCORE, i : i + rows + 1], low, high)
    low -= 2 * grid.gap_open + rows * grid.gap_extend  # a gap from the top reaches every cell
    low = max(low, 0) if grid.local else low
    held, bits = bench.held[0], 8
    while True:
        half = 1 << bits - 1
        if bits == 32 or (grid.largest < half and high - low < 1.7 * half):
            base = low + half
            if bits == 8:
                highest = _sweep(grid, bench.narrow, band, strip, rows, base, group, phase)
            elif bits == 16:
                highest = _sweep(grid, bench.middle, band, strip, rows, base, group, phase)
            else:
                highest = _sweep(grid, bench.wide, band, strip, rows, base, group, phase)
            if highest < half - 1 or bits == 32:
                held.band, held.strip, held.rows = band, strip, rows if group == 1 else 0
                held.bits, held.base = bits, base
                return base + highest
        bits *= 2


@kernel
def fill(grid: Grid, bench: Bench, strip: int, top_costs: bool, top: int, bands: int) -> None:
    """Fill so many tiles of a strip from band `top` down, once those before and above are done."""
    first = strip * grid.width
    for j in range(first, min(first + grid.width, len(grid.y)) + 1 if top == 0 else first):
        score = -grid.gap_open - (j - 1) * grid.gap_extend if top_costs and j else 0
        if j > first or not j:
            grid.across[0, SCORE, j], grid.across[0, GAP, j] = score, score - grid.gap_open
        grid.down[(strip + 1) % len(grid.down), SCORE, 0] = score
    for band in range(top, min(top + bands, len(grid.peaks))):
        rows = min(grid.height, len(grid.x) - band * grid.height)
        grid.peaks[band, strip] = sweep(grid, bench, band, strip, rows, _ZERO, _ZERO)


@inline
def _read(grid: Grid, lanes: Lanes, row: int, column: int) -> int:
    line, count = lanes.cells[KEPT + row], 8 * simd.BYTES // simd.lane_bits(lanes.cells)
    place = lanes.place[column]
    crossed = line[len(line) - count + (place & count - 1)] - place // count * grid.gap_extend
    return max(line[place], crossed)


@inline
def kept(grid: Grid, bench: Bench, row: int, column: int) -> int:
    """A score of the tile that was last kept, counted from 0 within the tile."""
    held = bench.held[0]
    if held.bits == 8:
        return held.base + _read(grid, bench.narrow, row, column)
    if held.bits == 16:
        return held.base + _read(grid, bench.middle, row, column)
    return held.base + _read(grid, bench.wide, row, column)


@kernel
def hold(grid: Grid, bench: Bench, i: int, j: int) -> tuple[int, int]:
    """Have the tile of cell (i, j) kept as far as that row. Gives its border row and column."""
    band, strip, held = (i - 1) // grid.height, (j - 1) // grid.width, bench.held[0]
    if held.band != band or held.strip != strip or held.rows < i - band * grid.height:
        sweep(grid, bench, band, strip, i - band * grid.height, _ONE, _ZERO)
    return band * grid.height, strip * grid.width


@inline
def score_at(grid: Grid, bench: Bench, i: int, j: int) -> int:
    """The score of a cell in the held tile, or on its top or left border."""
    held = bench.held[0]
    row, column = i - held.band * grid.height, j - held.strip * grid.width
    if not column:
        return grid.down[held.strip, SCORE, i]
    if not row:
        return grid.across[held.band, SCORE, j]
    return kept(grid, bench, row - 1, column - 1)


@inline
def _leaving(grid: Grid, border: Array, index: int) -> int:
    """A local matrix's lanes hold nothing below 0, so there a new gap stands for all."""
    if grid.local and border[GAP, index] <= 0:
        return border[SCORE, index] - grid.gap_open
    return border[GAP, index]


@kernel
def candidates(grid: Grid, bench: Bench, top: int, left: int, found: Array) -> None:
    """For a window of inner cells: the best score by the diagonal, from above and from the left."""
    bottom, right = top + found.shape[1], left + found.shape[2]
    for strip in range((left - 1) // grid.width, (right - 2) // grid.width + 1):
        for i in range(bottom - 1, top - 1, -1):
            for j in range(max(left, strip * grid.width + 1), right):
                if j > (strip + 1) * grid.width:
                    break
                first_row, first_column = hold(grid, bench, i, j)
                up = _leaving(grid, grid.across[first_row // grid.height], j)
                for row in range(first_row + 1, i):
                    up = max(up - grid.gap_extend, score_at(grid, bench, row, j) - grid.gap_open)
                side = _leaving(grid, grid.down[strip], i)
                for column in range(first_column + 1, j):
                    opened = score_at(grid, bench, i, column) - grid.gap_open
                    side = max(side - grid.gap_extend, opened)
                pair = grid.table[grid.x[i - 1], grid.y[j - 1]]
                found[0, i - top, j - left] = score_at(grid, bench, i - 1, j - 1) + pair
                found[1, i - top, j - left], found[2, i - top, j - left] = up, side


@kernel
def survey(
    grid: Grid, bench: Bench, band: int, strip: int, window: tuple[int, ...], peaks: Array
) -> None:
    """Raise `peaks` to a tile's scores. Its cells are blocks of the matrix, as `window` says."""
    top, left, tall, wide = window
    first_row, first_column = band * grid.height + 1, strip * grid.width + 1
    rows = min(grid.height, min(len(grid.x) + 1, top + tall * len(peaks)) - first_row)
    end = min(first_column + grid.width, len(grid.y) + 1, left + wide * peaks.shape[1])
    first_block, phase = divmod(first_row - top, tall)
    sweep(grid, bench, band, strip, rows, tall, phase)
    for row in range(max(0, -first_block), (rows - 1 + phase) // tall + 1):
        block, within = divmod(max(first_column - left, 0), wide)
        line = peaks[first_block + row]
        for j in range(max(first_column, left), end):
            line[block] = max(line[block], kept(grid, bench, row, j - first_column))
            block, within = (block + 1, 0) if within + 1 == wide else (block, within + 1)
