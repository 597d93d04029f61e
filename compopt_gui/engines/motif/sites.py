"""What follows from a set of sites: counts, information, consensus. Plain NumPy, for all layers."""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.motif.sequences import MotifSequences

_ROWS_AT_ONCE = 1024  # so that they stay in the processor's cache


def site_letters(sequences: MotifSequences, sites: Array, width: int) -> Array:
    """A row for each site that there is, read along its own strand."""
    present = np.flatnonzero(sites)
    firsts = sequences.offsets[present] + np.abs(sites[present]) - 1
    if not len(firsts):
        return np.zeros((0, width), np.uint8)
    rows = _windows(sequences.letters, width)[firsts]
    reverse = sites[present] < 0
    rows[reverse] = 3 - rows[reverse, ::-1]
    return rows


def _windows(letters: Array, width: int) -> Array:
    """A view with a row for each start. It is made in a tenth of `sliding_window_view`'s time."""
    letters = np.ascontiguousarray(letters)
    return np.ndarray((len(letters) - width + 1, width), np.uint8, letters.data, strides=(1, 1))


def counts_of(sequences: MotifSequences, sites: Array, width: int) -> Array:
    """How often each letter stands in each column: width x letters."""
    rows, counts = site_letters(sequences, sites, width), np.zeros(width * sequences.size, np.int64)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        cells = rows[first : first + _ROWS_AT_ONCE] + sequences.size * np.arange(width)
        counts += np.bincount(cells.ravel(), minlength=len(counts))
    return counts.reshape(width, -1)


def shares_of(counts: Array) -> Array:
    totals = counts.sum(axis=1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def column_bits(counts: Array) -> Array:
    """log2 of the alphabet's size, less each column's entropy. Nothing is smoothed."""
    shares = shares_of(counts)
    return (shares * np.log2(np.where(shares > 0, shares * counts.shape[1], 1))).sum(axis=1)


def information_of(sequences: MotifSequences, sites: Array, width: int) -> float:
    return float(column_bits(counts_of(sequences, sites, width)).mean())


def consensus_of(sequences: MotifSequences, counts: Array) -> str:
    return sequences.spell(counts.argmax(axis=1))


def recovery(sequences: MotifSequences, sites: Array, width: int) -> float | None:
    """nPC: the positions that found and planted sites share, over those that either covers."""
    if sequences.planted is None:
        return None
    true, found, true_width = np.abs(sequences.planted), np.abs(sites), len(sequences.planted_word)
    overlap = np.minimum(true + true_width, found + width) - np.maximum(true, found)
    shared = overlap[(overlap > 0) & (found > 0) & (true > 0)].sum()
    covered = np.count_nonzero(true) * true_width + np.count_nonzero(found) * width
    return float(shared / max(covered - shared, 1))


def held_out(
    sequences: MotifSequences, sites: Array, width: int, held: int, pseudocount: float
) -> Array:
    """The smoothed profile of all sites but that of sequence `held`."""
    rest = sites.copy()
    rest[held] = 0
    return shares_of(counts_of(sequences, rest, width) + pseudocount)


def log_scores(sequences: MotifSequences, index: int, profile: Array) -> Array:
    """The log of the profile's product at each start in a sequence; -inf where it meets an N."""
    letters = sequences.letters[sequences.part(index)]
    logs = np.column_stack([np.log(profile), np.full(len(profile), -np.inf)])
    scores = np.zeros(max(len(letters) - len(profile) + 1, 0))
    for column, row in enumerate(logs):
        scores += row[letters[column : column + len(scores)]]
    return scores


def chances_of(scores: Array) -> Array:
    """Log scores as probabilities that sum to 1, or as zeros if none is possible."""
    if not np.isfinite(scores).any():
        return np.zeros_like(scores)
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


class Match(NamedTuple):
    """A known motif, turned to lie alongside another."""

    name: str
    counts: Array
    offset: int  # the other motif's column in which it starts
    likeness: float  # from -1 to 1
    is_reversed: bool


def nearest_known(sequences: MotifSequences, counts: Array) -> Match:
    """The known motif that is most like these counts, at any offset and on either strand of DNA.

    Likeness is the cosine between the two tables of shares, less the even share.
    """
    bank, firsts = sequences.known_shapes
    ours, width = shares_of(counts) - 1 / sequences.size, len(counts)
    owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(bank)))
    places = np.arange(len(bank)) + (width - 1) * owners  # with room for every overlap
    matches = []
    for is_reversed in (False, True)[: 1 + (sequences.alphabet == "dna")]:
        sums = np.zeros(places[-1] + width)
        for k, column in enumerate(ours[::-1, ::-1] if is_reversed else ours):
            sums[width - 1 - k :][places] += bank @ column
        place = int(sums.argmax())
        owner = np.searchsorted(places[firsts], place, "right") - 1
        known, offset = sequences.known[owner], width - 1 - int(place - places[firsts[owner]])
        theirs = known.counts[::-1, ::-1] if is_reversed else known.counts
        offset = width - offset - len(theirs) if is_reversed else offset
        likeness = float(sums[place] / (np.linalg.norm(ours) or 1))
        matches.append(Match(known.name, theirs, offset, likeness, is_reversed))
    return max(matches, key=lambda match: match.likeness)
