import numpy as np

from tests.large import Case


def random_dna(*lengths):
    rng = np.random.default_rng(lengths)
    return lambda: tuple("".join(rng.choice(list("ACGT"), length)) for length in lengths)


CASES = [
    Case("global", "100,000 letters", random_dna(100_000, 100_000), polls=10, has_answer=False),
    Case("local", "a tall matrix", random_dna(4_000_000, 4000), polls=10, has_answer=False),
]
