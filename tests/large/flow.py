from functools import cache

import numpy as np

from tests.large import Case


@cache
def random_arcs(arcs):
    rng = np.random.default_rng(arcs)
    return *rng.integers(arcs // 5, size=(2, arcs)), rng.integers(1, 100, arcs)


_ENDS = {"source": 0, "sink": 1}
CASES = [
    *(
        Case(method, "6,000,000 arcs", lambda: random_arcs(6_000_000), polls=3, values=_ENDS)
        for method in ("auto", "dinic", "push-relabel")
    ),
    Case("lp", "300,000 arcs", lambda: random_arcs(300_000), polls=10, values=_ENDS),
]
