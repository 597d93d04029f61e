"""The fastest of Boykov-Kolmogorov, pseudoflow and FIFO push-relabel, by the network's shape."""

import numpy as np

from compopt_gui.contract.method import Line, Method
from compopt_gui.contract.parameters import Parameters
from compopt_gui.engines.flow import boykov_kolmogorov, pseudoflow
from compopt_gui.engines.flow.draining import shallow_for
from compopt_gui.engines.flow.frame import CUT_LINE, EXCESS_PLOT, FlowFrame
from compopt_gui.engines.flow.network import Instance
from compopt_gui.engines.flow.residual import Residual
from compopt_gui.engines.flow.solver import FlowJob, GraphSolver, prepared, set_up

_MOST_NEIGHBOURS = 26  # of a voxel


def _is_like_a_grid(residual: Residual) -> bool:
    """Whether each vertex has few neighbours, to which it is joined both ways."""
    two_way = residual.arcs.undirected or 5 * residual.merged > residual.inner
    return bool(two_way and (residual.graph.last - residual.graph.first).max() <= _MOST_NEIGHBOURS)


def _solver(job: FlowJob) -> GraphSolver:
    units, residual = prepared(job, fold=True)
    most_touch_an_end = 2 * np.count_nonzero(residual.room[residual.inner :] > 0) > residual.count
    if most_touch_an_end and _is_like_a_grid(residual):
        return boykov_kolmogorov.TwoTrees(job, units, residual)
    # In a matching the last few paths are long, but too few for trees to pay.
    shallow = residual.count if most_touch_an_end else shallow_for(residual.count)
    return pseudoflow.Pseudoflow(job, units, residual, shallow)


def _sentence(instance: Instance, frame: FlowFrame) -> str:
    chosen = boykov_kolmogorov if frame.event in ("direct", "augment") else pseudoflow
    return chosen.sentence(instance, frame)


AUTO = Method(
    name="auto",
    title="Auto (fastest)",
    summary="Boykov-Kolmogorov for pictures, push-relabel for short paths, pseudoflow for long.",
    parameters=Parameters,
    solver=set_up(_solver),
    pseudocode=(
        Line("if it is like a picture: plant trees at s and t", "direct"),
        Line("  grow them, send along a path, and mend", "augment"),
        Line("else fill the arcs of s, and repeat", "saturate"),
        Line("  now and then, labels ← distances to t", "saturate global"),
        Line("  if all are short: push from each in turn", "discharge"),
        Line("  else merge or raise the highest tree", "merge raise gap"),
        Line("  return the excess that is left to s", "return"),
        CUT_LINE,
    ),
    sentence=_sentence,
    plots=EXCESS_PLOT,
    notable="gain at the sink",
)
