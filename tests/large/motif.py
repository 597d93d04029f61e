import numpy as np

from tests.large import Case


def random_dna(count, length, copies=0):
    def make():
        codes = np.random.default_rng(count).integers(4, size=(count, length), dtype=np.uint8)
        texts = [row.tobytes().decode() for row in np.frombuffer(b"ACGT", np.uint8)[codes]]
        return texts + texts[:copies]

    return make


_ALL = {"copies": "all"}
CASES = [
    Case("search", "finding copies", random_dna(10_000, 200, copies=50), polls=60),
    Case("search", "seeding", random_dna(10_000, 200), polls=60, values=_ALL),
    Case("search", "two long sequences", random_dna(2, 1_500_000), polls=50, values=_ALL),
    Case(
        "search",
        "a site in each, with copies",
        random_dna(6000, 200, copies=50),
        polls=130,
        values={"sites": "one"},
    ),
    Case("gibbs", "finding copies", random_dna(10_000, 200, copies=50), polls=60),
    Case(
        "gibbs",
        "a million sites",
        random_dna(5000, 120),
        polls=6,
        values=_ALL | {"chains": 400, "width": 100},
    ),
    Case("gibbs", "two long sequences", random_dna(2, 1_500_000), polls=20, values=_ALL),
    Case("greedy", "two long sequences", random_dna(2, 1_500_000), polls=20, values=_ALL),
]
