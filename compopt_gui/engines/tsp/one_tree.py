"""The 1-tree bound of Held and Karp (1971).

A 1-tree is a spanning tree of all nodes but the last, and two edges at the last. Every tour is
one, so none is shorter than the cheapest 1-tree. A penalty on each node's edges adds the same to
every tour but changes the tree, and `ascent` looks for the penalties that make the tree dearest.
"""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import i64, u32
from compopt_gui.engines.jit import inline, kernel
from compopt_gui.engines.tsp.edges import Graph, costs_of
from compopt_gui.engines.tsp.groups import root_of
from compopt_gui.engines.tsp.kdtree import EVERYWHERE
from compopt_gui.engines.tsp.nearest import NOBODY, Finder, finder_of, search, survey
from compopt_gui.engines.tsp.network import Network, Terrain


class OneTree(NamedTuple):
    edges: Array  # the last two are the last node's
    excess: Array  # each node's degree, less 2
    bound: float
    penalty: Array


class Forest(NamedTuple):
    """Borůvka's algorithm in progress: in a round, each tree takes its cheapest way out."""

    parent: Array
    way_out: Array  # per root, the cost of the cheapest edge yet
    chosen: Array  # per root, that edge: its two nodes, or its row in a graph
    edges: Array


def cheapest_tree(terrain: Terrain, star: Graph, penalty: Array) -> OneTree:
    """The cheapest 1-tree among all edges, whose cost is therefore a true bound."""
    size, network = terrain.size, terrain.network
    finder, forest = finder_of(terrain, np.append(penalty[:-1], np.inf)), _forest(size)
    beyond = np.full(size, -np.inf)  # no node of another tree is cheaper to reach than this
    partner = np.full(size, NOBODY, np.int32)
    count = _take_fixed(network, forest)
    while count < size - 2:
        _regroup(finder, forest, beyond, partner)
        survey(finder)
        for first, stop in terrain.pieces():
            _look_out(network, finder, forest, beyond, partner, first, min(stop, size - 1))
        count = _merge(forest, count)
    return _completed(terrain, star, penalty, forest.edges)


def _completed(terrain: Terrain, star: Graph, penalty: Array, edges: Array) -> OneTree:
    _attach_last(star, penalty, edges)
    excess = np.bincount(edges.ravel(), minlength=terrain.size) - 2
    costs = costs_of(terrain, edges)
    # Rounded prices may have hidden a cheaper tree, whose edges could all meet the largest penalty.
    sizes = np.abs(penalty)
    rounding = 1e-13 * (np.abs(costs).sum() + max(4 * sizes.sum(), 0.01 * len(sizes) * sizes.max()))
    return OneTree(edges, excess, float(costs.sum() + (penalty * excess).sum() - rounding), penalty)


def _forest(size: int) -> Forest:
    pairs = np.zeros((2, size, 2), np.uint32)
    return Forest(np.arange(size, dtype=np.uint32), np.zeros(size), pairs[0], pairs[1].copy())


@inline
def _unite(forest: Forest, count: int, a: int, b: int) -> int:
    """Add the edge unless it closes a cycle, and say how many there now are."""
    root_a, root_b = root_of(forest.parent, a), root_of(forest.parent, b)
    if root_a == root_b:
        return count
    forest.parent[max(root_a, root_b)] = min(root_a, root_b)
    forest.edges[count, 0], forest.edges[count, 1] = a, b
    return count + 1


@kernel
def _take_fixed(network: Network, forest: Forest) -> int:
    count = 0
    for node in range(len(network.fixed) - 1):
        for other in network.fixed[node]:
            if 0 <= other < node:
                count = _unite(forest, count, node, i64(other))
    return count


@kernel
def _regroup(finder: Finder, forest: Forest, beyond: Array, partner: Array) -> None:
    """Begin a round with the ways out that earlier rounds found and did not use."""
    for node in range(len(partner)):
        finder.group[node], forest.way_out[node] = root_of(forest.parent, node), np.inf
    for node in range(len(partner)):
        if partner[node] != NOBODY and finder.group[partner[node]] != finder.group[node]:
            _offer(forest, finder.group[node], beyond[node], node, partner[node])
        else:
            partner[node] = NOBODY


@inline
def _offer(forest: Forest, root: int, price: float, a: int, b: int) -> None:
    if price < forest.way_out[root]:
        forest.way_out[root], forest.chosen[root, 0], forest.chosen[root, 1] = price, a, b


@kernel
def _look_out(
    network: Network,
    finder: Finder,
    forest: Forest,
    beyond: Array,
    partner: Array,
    first: int,
    stop: int,
) -> None:
    for node in range(first, stop):
        root, own = finder.group[node], finder.penalty[node]
        if beyond[node] < forest.way_out[root]:
            beyond[node] = forest.way_out[root]
            if search(network, finder, node, i64(1), i64(EVERYWHERE), beyond[node] - own):
                beyond[node], partner[node] = finder.costs[0] + own, finder.found[0]
                _offer(forest, root, beyond[node], node, partner[node])


@kernel
def _merge(forest: Forest, count: int) -> int:
    for root in range(len(forest.parent)):
        if forest.way_out[root] < np.inf:
            a, b = forest.chosen[root, 0], forest.chosen[root, 1]
            count = _unite(forest, count, i64(a), i64(b))
    return count


@kernel
def _attach_last(star: Graph, penalty: Array, edges: Array) -> None:
    first = second = 0
    least = next_least = np.inf
    for node in range(len(star.weights)):
        price = star.weights[node] + penalty[node]
        if price < least:
            first, least, second, next_least = node, price, first, least
        elif price < next_least:
            second, next_least = node, price
    edges[-2, 0], edges[-1, 0] = first, second
    edges[-2, 1] = edges[-1, 1] = len(star.weights)


class SparseTrees:
    """The cheapest 1-trees within a sparse graph: quick guides for the ascent, but no bounds."""

    def __init__(self, terrain: Terrain, graph: Graph, star: Graph) -> None:
        self._terrain, self._graph, self._star = terrain, graph, star
        self._forest = _forest(len(star.weights) + 1)
        self._left = Graph(np.empty_like(graph.ends), np.empty_like(graph.weights))
        self._rows = np.empty(len(graph.weights), np.uint32)

    def cheapest(self, penalty: Array) -> OneTree:
        _span(self._graph, penalty, self._forest, self._left, self._rows)
        return _completed(self._terrain, self._star, penalty, self._forest.edges)


@kernel
def _span(graph: Graph, penalty: Array, forest: Forest, left: Graph, rows: Array) -> None:
    """Borůvka's algorithm. The edges `left` between trees have those trees' numbers for ends."""
    parent, way_out, chosen = forest.parent, forest.way_out, forest.chosen.reshape(-1)
    ends, edges, trees, count = left.ends.reshape(-1), len(rows), len(parent) - 1, 0
    for edge in range(edges):
        a, b = graph.ends[edge, 0], graph.ends[edge, 1]
        ends[2 * edge], ends[2 * edge + 1], rows[edge] = a, b, edge
        left.weights[edge] = graph.weights[edge] + penalty[a] + penalty[b]
    while edges:
        for tree in range(trees):
            parent[tree], way_out[tree] = tree, np.inf
        for end in range(2 * edges):
            way_out[ends[end]] = min(way_out[ends[end]], left.weights[end >> 1])
        for end in range(2 * edges):  # without a branch, which would be mispredicted
            tree = ends[end]
            chosen[tree if left.weights[end >> 1] == way_out[tree] else u32(trees)] = end
        for tree in range(trees):
            end = chosen[tree]
            other = ends[end ^ 1]
            if tree < other and chosen[other] == end ^ 1:
                continue  # both chose this edge, and the first of them is the root
            parent[tree], row = other, rows[end >> 1]
            forest.edges[count, 0], forest.edges[count, 1] = graph.ends[row, 0], graph.ends[row, 1]
            count += 1
        roots, kept, renumbered = 0, 0, chosen[len(parent) :]
        for tree in range(trees):
            renumbered[tree] = roots
            roots += parent[tree] == tree
        for tree in range(trees):
            chosen[tree] = renumbered[root_of(parent, tree)]
        for edge in range(edges):
            a, b, place = chosen[ends[2 * edge]], chosen[ends[2 * edge + 1]], u32(kept)
            ends[2 * place], ends[2 * place + 1] = a, b
            left.weights[place], rows[place] = left.weights[edge], rows[edge]
            kept += a != b
        trees, edges = roots, kept
