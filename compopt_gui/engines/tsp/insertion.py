"""A tour grown by putting one city at a time where it adds least (Rosenkrantz and others, 1977).

A path of fixed edges goes in whole, as if it were one city with two ends.
"""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.errors import check_limit
from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import i64
from compopt_gui.engines.jit import inline, kernel
from compopt_gui.engines.tsp.cities import Cities
from compopt_gui.engines.tsp.joining import Paths, end_of, fixed_paths, is_end, join
from compopt_gui.engines.tsp.nearest import NOBODY
from compopt_gui.engines.tsp.network import Network, Terrain, cost

MOST_INSERTED = 50_000
_PAIRS_BETWEEN_POLLS = 4_000_000


class Growth(NamedTuple):
    """Row k of `edges` and `moves` comes with step k."""

    edges: Array  # the tour's edges that are not fixed
    costs: Array  # of those
    moves: Array  # a, p, q, b: the path from p to q went between a and b
    joined_at: Array  # per node, its step, or -1
    gap: Array  # per node outside the tour, the distance to it; or a random number


def check_size(cities: Cities) -> None:
    check_limit(cities.count, MOST_INSERTED, "cities for insertion")


def insertion(terrain: Terrain, node: int, rule: str, seed: int) -> tuple[Paths, Growth]:
    """Grow a tour from a node, taking the "farthest", the "nearest" or a "random" city next."""
    check_size(terrain.cities)
    size, paths = terrain.size, fixed_paths(terrain)
    pieces = size - int(paths.made[0])
    growth = Growth(
        np.zeros((pieces, 2), np.int64),
        np.zeros(pieces),
        np.zeros((pieces, 4), np.int64),
        np.full(size, -1 if pieces else 0),
        np.random.default_rng(seed).random(size) if rule == "random" else np.full(size, np.inf),
    )
    liking = {"farthest": 1, "nearest": -1, "random": 0}[rule]
    stride = 1 + _PAIRS_BETWEEN_POLLS // size
    for first in range(0, pieces, stride):
        terrain.poll()
        stop = min(first + stride, pieces)
        node = _grow(terrain.network, paths, growth, terrain.inner, liking, node, first, stop)
    return paths, growth


@kernel
def _grow(
    network: Network,
    paths: Paths,
    growth: Growth,
    inner: int,
    liking: int,
    node: int,
    first: int,
    stop: int,
) -> int:
    for step in range(first, stop):
        p = end_of(paths, node)
        q = i64(paths.far_end[p])
        _insert(network, growth, step, p, q)
        previous, growth.joined_at[p] = i64(NOBODY), step
        node = p
        while node != q:
            previous, node = node, paths.links[node, 0] + paths.links[node, 1] - previous
            growth.joined_at[node] = step
        for end in (p, q):
            for other in range(inner if liking and end < inner else 0):
                growth.gap[other] = min(growth.gap[other], cost(network, end, other))
        node = _next_piece(paths, growth, liking or 1)
    if stop == len(growth.edges):
        for edge in range(stop):
            join(paths, growth.edges[edge, 0], growth.edges[edge, 1])
    return node


@inline
def _insert(network: Network, growth: Growth, step: int, p: int, q: int) -> None:
    least, chosen, a, b = np.inf, step, q, p
    for edge in range(step):
        for turned in range(1 + (p != q)):
            one, other = growth.edges[edge, turned], growth.edges[edge, 1 - turned]
            added = cost(network, one, p) + cost(network, q, other) - growth.costs[edge]
            if added < least:
                least, chosen, a, b = added, edge, one, other
    for edge, one, other in ((chosen, a, p), (step, q, b)):
        growth.edges[edge, 0], growth.edges[edge, 1] = one, other
        growth.costs[edge] = cost(network, one, other)
    for column, node in enumerate((a, p, q, b)):
        growth.moves[step, column] = node


@inline
def _next_piece(paths: Paths, growth: Growth, liking: int) -> int:
    chosen, most = NOBODY, -np.inf
    for node in range(len(growth.gap)):
        if growth.joined_at[node] < 0 and is_end(paths, node):
            merit = liking * min(growth.gap[node], growth.gap[paths.far_end[node]])
            if merit > most or chosen == NOBODY:
                chosen, most = node, merit
    return chosen
