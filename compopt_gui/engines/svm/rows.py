"""Rows of the kernel matrix in double precision: vectorised, and kept in a bounded cache."""

import math
from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import u64
from compopt_gui.engines.jit import compiled, inline, kernel
from compopt_gui.engines.svm.kernel import CANCELS_FROM, KINDS, POLY, RBF, SvmKernel, may_be_near
from compopt_gui.engines.svm.samples import (
    Matrix,
    as_dense,
    is_dense,
    row_slices,
    squares,
    take_rows,
)

_CACHE_BYTES = 300 * 2**20
_DENSER_THAN, _DENSE_UP_TO = 0.04, 2**25
_ROUNDER = 1.5 * 2**52  # adding it leaves a whole number in the low bits
_LOG2_E, _LN2_HIGH, _LN2_LOW = math.log2(math.e), 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))

fused = compiled(_nrt=False, fastmath={"contract"})


class Compressed(NamedTuple):
    starts: Array
    places: Array
    values: Array

    @classmethod
    def of(cls, matrix: Matrix | None) -> "Compressed":
        if matrix is None:
            return cls(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
        starts, places = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
        return cls(starts, places, matrix.data)


class Rows(NamedTuple):
    """The samples feature by feature, either as `columns` or compressed, and the cache."""

    kind: int
    gamma: float
    degree: int
    offset: float
    lengths: Array
    columns: Array
    by_row: Compressed
    by_column: Compressed
    present: Array  # scratch: the features that a sample has
    cache: Array
    slot: Array  # of each sample, or -1
    owner: Array  # of each slot, or -1
    used: Array  # whether a slot was read since the clock's hand passed
    hand: Array
    # True if rbf values must come from differences. None, as a type, leaves that code uncompiled.
    by_differences: bool | None


def rows_of(x: Matrix, function: SvmKernel, *, compressed: bool = False) -> Rows:
    """With `compressed`, the samples are held by rows alone, for `entry` and not for `row`."""
    count, width = x.shape
    if compressed:
        from scipy.sparse import csr_array

        x = take_rows(x, np.arange(count), csr_array)
    dense = is_dense(x) or _DENSER_THAN * count * width < x.nnz <= count * width <= _DENSE_UP_TO
    dense = dense and not compressed
    slots = min(max(3, _CACHE_BYTES // (8 * count)), count + 1)
    lengths, columns = squares(x), np.empty((width, count) if dense else (0, 0))
    for part in row_slices(x) if dense else ():
        columns[:, part] = as_dense(x[part]).T
    cancels = function.kind == "rbf" and function.gamma * lengths.max() > CANCELS_FROM
    return Rows(
        KINDS.index(function.kind),
        float(function.gamma),
        function.degree,
        float(function.offset),
        lengths,
        columns,
        Compressed.of(None if dense else x),
        Compressed.of(None if dense or compressed else x.tocsc()),
        np.zeros(width if dense else 0, np.int64),
        np.empty((slots, count)),
        np.full(count, -1),
        np.full(slots, -1),
        np.zeros(slots, bool),
        np.zeros(1, np.int64),
        True if cancels else None,
    )


@kernel
def row(rows: Rows, i: int, spared: int) -> int:
    """The slot that holds row i, made if need be by the clock rule, but never in slot `spared`."""
    slot = rows.slot[i]
    if slot < 0:
        slot = rows.hand[0]
        while rows.used[slot] or slot == spared:
            rows.used[slot] = False
            slot = (slot + 1) % len(rows.owner)
        rows.hand[0] = (slot + 1) % len(rows.owner)
        if rows.owner[slot] >= 0:
            rows.slot[rows.owner[slot]] = -1
        rows.owner[slot], rows.slot[i] = i, slot
        _products(rows, i, rows.cache[slot])
        _finish_row(rows, i, rows.cache[slot], rows.by_differences)
    else:
        rows.used[slot] = True
    return slot


@kernel
def entry(rows: Rows, i: int, j: int) -> float:
    """K(i, j) alone."""
    return _entry(rows, i, j, rows.by_differences)


@inline
def _finish_row(rows: Rows, i: int, out: Array, by_differences: bool | None) -> None:
    """Turn the products with sample i into kernel values."""
    if by_differences is None:
        _apply_kernel(rows, rows.lengths[i], out)
        return
    for t in range(len(out)):
        is_near = may_be_near(out[t], rows.lengths[i] + rows.lengths[t], rows.gamma)
        out[t] = _rbf_by_differences(rows, i, t) if is_near else 0.0


@kernel
def _rbf_by_differences(rows: Rows, i: int, j: int) -> float:
    total = 0.0
    for feature in range(len(rows.columns)):
        total += (rows.columns[feature, i] - rows.columns[feature, j]) ** 2
    if not len(rows.columns):
        starts, places, values = rows.by_row
        a, b = starts[i], starts[j]
        while a < starts[i + 1] or b < starts[j + 1]:
            in_i = b == starts[j + 1] or (a < starts[i + 1] and places[a] <= places[b])
            in_j = a == starts[i + 1] or (b < starts[j + 1] and places[b] <= places[a])
            total += ((values[a] if in_i else 0.0) - (values[b] if in_j else 0.0)) ** 2
            a, b = a + in_i, b + in_j
    return math.exp(-min(rows.gamma * total, 600.0))


@inline
def _entry(rows: Rows, i: int, j: int, by_differences: bool | None) -> float:
    if by_differences is not None:
        return _rbf_by_differences(rows, i, j)
    product = 0.0
    for feature in range(len(rows.columns)):
        product += rows.columns[feature, i] * rows.columns[feature, j]
    if not len(rows.columns):
        starts, places, values = rows.by_row
        a, b = starts[i], starts[j]
        while a < starts[i + 1] and b < starts[j + 1]:
            if places[a] == places[b]:
                product += values[a] * values[b]
            a, b = a + (places[a] <= places[b]), b + (places[b] <= places[a])
    if rows.kind == RBF:
        return math.exp(rows.gamma * min(2 * product - rows.lengths[i] - rows.lengths[j], 0.0))
    return (rows.gamma * product + rows.offset) ** rows.degree if rows.kind == POLY else product


@fused
def _products(rows: Rows, i: int, out: Array) -> None:
    """x_i . x_t for every t, from only those features that x_i has."""
    for t in range(len(out)):
        out[t] = 0.0
    columns, present, found = rows.columns, rows.present, 0
    if not len(columns):
        starts, places, values = rows.by_column
        for k in range(rows.by_row.starts[i], rows.by_row.starts[i + 1]):
            feature, value = rows.by_row.places[k], rows.by_row.values[k]
            for at in range(u64(starts[feature]), u64(starts[feature + 1])):
                out[u64(places[at])] += value * values[at]
        return
    for feature in range(len(columns)):
        present[found] = feature
        found += columns[feature, i] != 0
    for k in range(0, found - 3, 4):  # four at a time, so that `out` is passed over less often
        p, q = columns[present[k]], columns[present[k + 1]]
        r, s = columns[present[k + 2]], columns[present[k + 3]]
        pi, qi, ri, si = p[i], q[i], r[i], s[i]
        for t in range(len(out)):
            out[t] = out[t] + pi * p[t] + qi * q[t] + ri * r[t] + si * s[t]
    for k in range(found - found % 4, found):
        p, pi = columns[present[k]], columns[present[k], i]
        for t in range(len(out)):
            out[t] += pi * p[t]


@fused
def _apply_kernel(rows: Rows, length: float, out: Array) -> None:
    gamma, lengths = rows.gamma, rows.lengths
    if rows.kind == RBF:
        for t in range(len(out)):
            out[t] = _exp(min(max(gamma * (2 * out[t] - length - lengths[t]), -600.0), 0.0))
    elif rows.kind == POLY:
        for t in range(len(out)):
            base = power = gamma * out[t] + rows.offset
            for factor in range(2, 11):  # a fixed count, so that the outer loop vectorises
                power *= base if factor <= rows.degree else 1.0
            out[t] = power


@inline
def _exp(x: float) -> float:
    """exp to 15 digits, as 2^k e^r. Unlike the library's, it has no branch, and so vectorises."""
    shifted = np.float64(x * _LOG2_E + _ROUNDER)
    k = shifted - _ROUNDER
    r, series = x - k * _LN2_HIGH - k * _LN2_LOW, 0.0
    for term in _TAYLOR:
        series = series * r + term
    return series * np.int64((shifted.view(np.int64) + 1023) << 52).view(np.float64)
