"""The heart of Lin and Kernighan (1973): a chain of exchanges that keeps a running gain.

Removing one edge leaves a path from a fixed *first* end to a loose one. Each link of the chain adds
an edge at the loose end and removes one where that lands, which leaves either a path again, or a
path and a loop that the next links must open. All chains of a few links are tried; if none closes
into a shorter tour, the best becomes the base for a few more (Helsgaun, 2000).

The tour is not touched while searching. Positions count from the loose end as it was at the start,
and a short list of reversals says where each one has got to.
"""

from typing import Any, NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import i64, u32, u64
from compopt_gui.engines.jit import inline, kernel
from compopt_gui.engines.tsp.candidates import Candidates, price
from compopt_gui.engines.tsp.network import Network, add_edge
from compopt_gui.engines.tsp.ring import Ring, position
from compopt_gui.engines.tsp.sums import Wide, difference, value_of

DEEPEST = 17  # edges removed by one chain
_BROAD = 2  # links that are tried in full from each base; 2 makes every sequential 3-opt move
UNBREAKABLE = -np.inf  # as the gain from removing an edge: it is fixed, or new in this chain
_ROUNDING = 1e-14

LINK = np.dtype(
    [
        ("gain", "f8"),  # removed less added, with this link
        ("end", "u4"),  # where its new edge lands; the old edge at this end is removed
        ("at", "i4"),  # that end's position
        ("depth", "i4"),
        ("loose", "i4"),  # the loose end's position afterwards; all before it is the loop
        ("reversals", "i4"),  # how many there are afterwards
        ("weight", "f8"),  # of the removed edge
    ],
    align=True,
)


class Search(NamedTuple):
    """Scratch space: arrays of `LINK`s, and the first and last position of each reversal."""

    noise: float
    chain: Array
    best: Array  # the links that will be the next base
    waiting: Array  # a stack of links yet to be followed up
    reversals: Array


def search_of(width: int, noise: float) -> Search:
    chain, waiting = np.zeros(DEEPEST, LINK), np.zeros(2 * width * _BROAD, LINK)
    return Search(noise, chain, chain.copy(), waiting, np.zeros(6 * DEEPEST, np.int32))


@kernel
def find_chain(
    network: Network, near: Candidates, ring: Ring, weights: Array, search: Search, first: int
) -> tuple[int, float]:
    """Look for a shorter tour without the edge at an end; say how many edges go, and the gain."""
    chain, waiting, span = search.chain, search.waiting, len(ring.link)
    origin = position(ring, ring.link[first])
    way = 1 - 2 * (origin & 1)
    root = chain[0]
    root.gain, root.end, root.at, root.loose, root.reversals = weights[first], first, 0, 0, 0
    _cut(ring, weights, root)
    depth, height, horizon = u64(0), u64(0), i64(_BROAD)
    base, best_gain, peak, wide = 0, 0.0, 0.0, network.roads.wide
    # A gain within rounding is passed over or, if the magnitudes are wide, summed again.
    rounding = _ROUNDING if wide is None else -_ROUNDING
    while True:
        link = chain[depth]
        loose, gain, is_last = link.loose, link.gain, i64(depth) + 1 == horizon
        peak = max(peak, gain)
        row = u64(near.width) * u64(ring.link[link.end] >> 1)
        was, still = link.end >> 1, ring.link[ring.link[link.end] ^ 1] >> 1
        for k in range(row, row + u64(near.width)):
            left = gain - near.costs[k]
            if not left > 0:
                break
            if near.nodes[k] == was or near.nodes[k] == still:
                continue
            entry = 2 * near.nodes[k]
            at = _whereabouts(search, link, way * (position(ring, entry) - origin), span)
            entry, at = entry ^ (at & 1), at & -2
            in_loop = at < loose
            for side in range(2):
                is_path = in_loop or (loose == 0 and side == 0)
                if not is_path and (is_last or (side == 1 and loose > 0)):
                    continue
                end = u32(entry ^ side)
                total = left + weights[end]
                if total == UNBREAKABLE:
                    continue
                if is_path:
                    closed = total - price(network, near, ring.link[end] >> 1, first >> 1)
                    if closed > search.noise + rounding * max(peak, total):
                        _note(chain[i64(depth) + 1], total, end, at + side, depth)
                        closed = _true_gain(wide, network, ring, chain, i64(depth) + 2, closed)
                        if closed > search.noise:
                            _mend(ring, weights, chain, 0, depth)
                            return i64(depth) + 2, closed
                if not is_last:
                    _note(waiting[height], total, end, at + side, depth)
                    height += u64(1)
                elif total > best_gain:
                    best_gain = total
                    for level in range(base + 1, horizon):
                        search.best[level] = chain[level]
                    _note(search.best[horizon], total, end, at + side, depth)
        if height:
            height -= u64(1)
            _mend(ring, weights, chain, waiting[height].depth, depth)
            depth = u64(waiting[height].depth)
            _extend(ring, weights, search, waiting[height])
        elif best_gain > 0 and horizon + _BROAD < DEEPEST:
            _mend(ring, weights, chain, base + 1, depth)
            for level in range(base + 1, horizon + 1):
                _extend(ring, weights, search, search.best[level])
            base, depth, horizon, best_gain = horizon, u64(horizon), horizon + _BROAD, 0.0
        else:
            _mend(ring, weights, chain, 0, depth)
            return 0, 0.0


@inline
def _true_gain(
    wide: Wide, network: Network, ring: Ring, chain: Array, links: int, rough: float
) -> float:
    if wide is None:
        return rough
    gain, loose = difference(wide, 0.0, 0.0), i64(ring.link[chain[links - 1].end] >> 1)
    for depth in range(links):
        node = i64(chain[depth].end >> 1)
        gain = add_edge(network, gain, -1.0, loose, node)
        loose = i64(ring.link[chain[depth].end] >> 1)
        gain = add_edge(network, gain, 1.0, node, loose)
    return value_of(wide, gain)


@inline
def _whereabouts(search: Search, link: Any, at: int, span: int) -> int:
    at += span if at < 0 else 0
    for k in range(u32(link.reversals)):
        low, high = search.reversals[2 * k], search.reversals[2 * k + 1]
        at = low + high - at if u32(at - low) <= u32(high - low) else at
    return at


@inline
def _note(link: Any, gain: float, end: int, at: int, after: int) -> None:
    link.gain, link.end, link.at, link.depth = gain, end, at, i64(after) + 1


@inline
def _extend(ring: Ring, weights: Array, search: Search, noted: Any) -> None:
    """Add a link to the chain, and note the reversals that keep its loose end next to the loop."""
    before, link = search.chain[u32(noted.depth - 1)], search.chain[u32(noted.depth)]
    link.gain, link.end, link.at, link.depth = noted.gain, noted.end, noted.at, noted.depth
    at, loose, count = i64(link.at), i64(before.loose), i64(before.reversals)
    if at < loose:  # the loop opens, and becomes the start of the path
        if at & 1:
            at, count = loose - 1 - at, _reverse(search, count, 0, loose - 1)
        loose, count = 0, _reverse(search, _reverse(search, count, 0, at - 1), at, loose - 1)
    elif at & 1:
        loose = at + 1
    else:
        count = _reverse(search, count, loose, at - 1)
    link.loose, link.reversals = loose, count
    _cut(ring, weights, link)


@inline
def _reverse(search: Search, count: int, low: int, high: int) -> int:
    search.reversals[2 * u32(count)], search.reversals[2 * u32(count) + 1] = low, high
    return count + 1


@inline
def _cut(ring: Ring, weights: Array, link: Any) -> None:
    link.weight = weights[link.end]
    weights[link.end] = weights[ring.link[link.end]] = UNBREAKABLE


@inline
def _mend(ring: Ring, weights: Array, chain: Array, first: int, last: int) -> None:
    for depth in range(u32(first), u32(last) + 1):
        link = chain[depth]
        weights[link.end] = weights[ring.link[link.end]] = link.weight
