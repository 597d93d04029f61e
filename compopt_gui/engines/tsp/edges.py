"""Lists of edges between nodes, and what they cost."""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import i64
from compopt_gui.engines.jit import kernel
from compopt_gui.engines.tsp.nearest import NOBODY
from compopt_gui.engines.tsp.network import Network, Terrain, cost, is_tied


class Graph(NamedTuple):
    """Some edges. A fixed one weighs minus infinity, so that every tree takes it."""

    ends: Array  # m x 2
    weights: Array


def pairs_of(rows: Array) -> Array:
    """Each node's neighbours, as a k x 2 array."""
    nodes = np.repeat(np.arange(len(rows), dtype=np.int32), rows.shape[1])
    return np.column_stack([nodes, rows.ravel()])


def legs_of(tour: Array) -> Array:
    """A closed tour's edges, as a k x 2 array."""
    return np.column_stack([tour, np.roll(tour, 1)])


def graph_of(terrain: Terrain, *parts: Array) -> Graph:
    """The distinct edges among these k x 2 arrays, apart from the last node's."""
    size, keys = terrain.size, []
    for part in parts:
        terrain.poll()
        low, high = np.minimum(part[:, 0], part[:, 1]), np.maximum(part[:, 0], part[:, 1])
        keys.append((low.astype(np.int64) * size + high)[(low != NOBODY) & (high < size - 1)])
    ordered = np.concatenate(keys)
    ordered.sort()
    terrain.poll()
    ordered = ordered[np.diff(ordered, prepend=-1) > 0]
    terrain.poll()
    return weighed(
        terrain, np.column_stack([end.astype(np.uint32) for end in divmod(ordered, size)])
    )


def weighed(terrain: Terrain, edges: Array) -> Graph:
    graph = Graph(np.ascontiguousarray(edges, np.uint32), np.zeros(len(edges)))
    _weigh(terrain.network, graph, -np.inf)
    return graph


def costs_of(terrain: Terrain, edges: Array) -> Array:
    graph = Graph(np.ascontiguousarray(edges, np.uint32), np.zeros(len(edges)))
    _weigh(terrain.network, graph, 0.0)
    return graph.weights


@kernel
def _weigh(network: Network, graph: Graph, tied: float) -> None:
    for edge in range(len(graph.weights)):
        a, b = i64(graph.ends[edge, 0]), i64(graph.ends[edge, 1])
        graph.weights[edge] = cost(network, a, b) + (tied if is_tied(network, a, b) else 0.0)


def star_of(terrain: Terrain, node: int) -> Graph:
    """The edges from a node to all nodes before it."""
    return weighed(terrain, np.column_stack([np.arange(node), np.full(node, node)]))
