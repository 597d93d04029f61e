import numpy as np

from tests.large import Case


def random_dna(length):
    letters = np.random.default_rng(length).choice(list("ACGT"), (2, length))
    return lambda: tuple(map("".join, letters))


CASES = [Case("global", "100,000 letters", random_dna(100_000), polls=10, has_answer=False)]
