import numpy as np

from tests.large import Case


def table(rows, columns, *, classes=False, targets=1):
    def make():
        rng = np.random.default_rng(rows)
        x = rng.random((rows, columns))
        y = x[:, :targets] + rng.normal(size=(rows, targets))
        return x, 1.0 * (y > 0.5) if classes else y

    return make


def ties():
    x = np.eye(1000)
    x[0, 0] = 2  # one knot comes before all the others tie
    return x, np.ones(len(x))


def returns():
    return np.random.default_rng(0).normal(size=(5000, 2000))


def program():
    rng = np.random.default_rng(0)
    a, q = rng.normal(size=(8000, 1000)), rng.normal(size=8000)
    return {"Q": np.eye(1000), "c": a[0], "A": a, "b": -np.ones(8000), "q": q}


UNSCALED = {"intercept": False, "standardize": False}
CASES = [
    Case("lasso", "40,000 x 500", table(40_000, 500), polls=8, has_answer=False),
    Case("lasso", "999 ties", ties, polls=500, values=UNSCALED),
    Case("lasso", "200 folds", table(2000, 10), polls=500, steps=12, values={"folds": 200}),
    Case("multi-lasso", "30,000 x 600", table(30_000, 600, targets=2), polls=12, steps=12),
    Case("huber", "5,000 x 500", table(5000, 500), polls=10, has_answer=False),
    Case("portfolio", "2,000 assets", returns, polls=8, has_answer=False),
    Case("svm", "3,000 x 1,000", table(3000, 1000, classes=True), polls=5, has_answer=False),
    Case("qp", "1,000 x 8,000", program, polls=20, has_answer=False),
]
