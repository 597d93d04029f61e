import numpy as np

from tests.large import Case


def blobs(rows, width, classes=2):
    def make():
        rng, labels = np.random.default_rng(0), np.arange(rows) % classes
        centres = rng.normal(size=(classes, width)) / width**0.5
        return rng.normal(size=(rows, width)) + centres[labels], labels

    return make


LINEAR = {"kernel": "linear"}
CASES = [
    Case("auto", "200 classes", blobs(6000, 10, 200), polls=400),
    Case("smo", "200 classes", blobs(6000, 10, 200), polls=100),
    Case("auto", "3 large classes", blobs(45_000, 20, 3), polls=30),
    Case("auto", "cross-validation", blobs(6000, 10), polls=20, values={"tune": True}),
    Case("auto", "primal", blobs(5000, 1000), polls=25, values=LINEAR | {"c": 1e9}),
    Case("gradient", "40,000 rows", blobs(40_000, 20), polls=15),
    Case("interior-point", "4,000 alphas", blobs(5700, 10), polls=25),
    Case("interior-point", "2,000 weights", blobs(4000, 2000), polls=25, values=LINEAR),
    Case("multicategory", "4,000 alphas", blobs(2850, 10, 3), polls=25),
    Case("nu", "set-up", blobs(30_000, 10), polls=30, has_answer=False),
]
