import numpy as np
from scipy.spatial.distance import cdist

import compopt_gui as co
from tests.large import Case


def table(size, reach=np.inf):
    def make():
        points = np.random.default_rng(size).random((size, 2))
        distances = cdist(points, points)
        return np.where(distances < reach, distances, np.nan)

    return make


def proteins():
    return list(co.example("embed", "families", proteins=4000, newcomers=0).instance.sequences)


CASES = [
    Case("kernel-estimation", "4,000 proteins", proteins, polls=3, has_answer=False),
    Case("kernel-estimation", "2,000 fitted", table(2000), polls=12, values={"fit": 2000}),
    Case("classical", "2,000 fitted", table(2000), polls=12, values={"fit": 2000}),
    Case("kernel-estimation", "2,000 near neighbours", table(2000, 0.06), polls=14, steps=5),
]
