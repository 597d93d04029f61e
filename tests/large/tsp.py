import numpy as np

from tests.large import Case


def points(count):
    return lambda: np.random.default_rng(count).random((count, 2))


def one_way(count):
    return lambda: {"distances": np.random.default_rng(count).random((count, count))}


_ENDS = {"start_city": 5, "end_city": 9}
CASES = [
    Case("insertion", "50,000 cities", points(50_000), polls=60),
    Case("nearest-neighbour", "600,000 cities", points(600_000), polls=30, values=_ENDS),
    Case("greedy-edge", "300,000 cities", points(300_000), polls=60),
    Case("2-opt", "300,000 cities", points(300_000), polls=100),
    Case("or-opt", "3,000 cities, one-way", one_way(3000), polls=12, values=_ENDS),
    Case("annealing", "2,000,000 cities", points(2_000_000), polls=3),
    Case("hill-climbing", "2,000,000 cities", points(2_000_000), polls=2),
    Case("lin-kernighan", "200,000 cities", points(200_000), polls=150),
    Case("lin-kernighan", "3,000 cities, one-way", one_way(3000), polls=50),
    Case("held-karp", "100,000 cities", points(100_000), polls=150),
    Case("exact", "2,000 cities", points(2000), polls=200),
]
