"""How likely each letter is where there is no motif.

One Markov chain is fitted to all the sequences, with its order chosen by the Bayesian information
criterion. It is then tilted to each sequence's own letters, and pairs of letters, so that what
survives a shuffle of a sequence, such as a CpG island, is no evidence of a motif.
"""

import math
from typing import NamedTuple

import numpy as np

from compopt_gui.contract.errors import Interrupted, never
from compopt_gui.contract.records import Array
from compopt_gui.engines.casts import i64
from compopt_gui.engines.jit import allocating, kernel
from compopt_gui.engines.motif.sequences import MotifSequences
from compopt_gui.engines.motif.slices import groups, letters_per_slice, ranges

_LETTER_WEIGHT, _PAIR_WEIGHT = 1.0, 4.0  # pseudocounts that draw a sequence's tilt towards none


class Text(NamedTuple):
    """The sequences as the search's kernels read them; all but `offsets` run along the letters."""

    letters: Array
    offsets: Array
    room: Array
    chance: Array  # of the letter, by the background
    grams: Array  # the letter and the next `gram - 1`, as one byte
    gram: int
    size: int  # of the alphabet
    both: bool  # whether the other strand is read too


def text_of(
    sequences: MotifSequences, *, both: bool, interrupted: Interrupted = never
) -> tuple[Text, int, Array]:
    """The text, the order of its background, and its composition."""
    text, size = flat_text(sequences, both=both, interrupted=interrupted), sequences.size
    counts, context = np.zeros((size ** (2 if size == 4 else 0), size)), 0
    for first, last in ranges(0, len(text.letters), letters_per_slice(), interrupted):
        context = _count_contexts(text.letters[first:last], counts, context)
    folded = [counts.reshape(-1, size**k, size).sum(axis=0) for k in range(3 if size == 4 else 1)]
    order = int(np.argmax([_information_criterion(table) for table in folded]))
    smoothed = folded[order] + 1
    pooled = smoothed / smoothed.sum(axis=1, keepdims=True)
    for first, last in groups(text.offsets, letters_per_slice(), interrupted):
        _fill_chances(text, pooled, first, last)
    return text, order, _smoothed_shares(folded[0][0], both)


def flat_text(sequences: MotifSequences, *, both: bool, interrupted: Interrupted) -> Text:
    """The text with no background: every chance is 1."""
    letters, size = sequences.letters, sequences.size
    gram = 4 if size == 4 else 1
    grams, chance = np.zeros(len(letters), np.uint8), np.empty(len(letters), np.float32)
    for first, last in ranges(0, len(letters), letters_per_slice(), interrupted):
        part, packed = letters[first : last + gram], grams[first:last]
        padded = np.append(part * (part < size), np.zeros(gram, np.uint8))
        for k in range(gram):
            packed[:] = packed * np.uint8(4) | padded[k : k + len(packed)]
        chance[first:last] = 1
    return Text(letters, sequences.offsets, sequences.room, chance, grams, gram, size, both)


def composition_of(sequences: MotifSequences, *, both: bool) -> Array:
    """The share of each letter, none of them 0."""
    counts = [np.count_nonzero(sequences.letters == a) for a in range(sequences.size)]
    return _smoothed_shares(np.array(counts), both)


def _smoothed_shares(counts: Array, both: bool) -> Array:
    counts = counts + 1 + (counts[::-1] + 1) * both
    return counts / counts.sum()


def _information_criterion(counts: Array) -> float:
    shares = np.maximum(counts, 1) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    free = counts.size - len(counts)
    return float((counts * np.log(shares)).sum()) - free / 2 * math.log(counts.sum() + 2)


@kernel
def _count_contexts(letters: Array, counts: Array, context: int) -> int:
    """Gives the final context: the last letters as a number. There are a power of two of them."""
    contexts, size = counts.shape
    for letter in letters:
        if letter < size:
            counts[context, letter] += 1
            context = (context * size + letter) & (contexts - 1)
    return context


@allocating
def _fill_chances(text: Text, pooled: Array, begin: int, end: int) -> None:
    contexts, size = pooled.shape
    seen, own = np.empty((contexts, size)), np.empty((contexts, size))
    for i in range(begin, end):
        first, last = text.offsets[i], text.offsets[i + 1]
        letters, chance = text.letters[first:last], text.chance[first:last]
        for context in range(contexts):
            for a in range(size):
                seen[context, a], own[context, a] = 0, pooled[context, a]
        _count_contexts(letters, seen, i64(0))
        _tilt(own, seen, 1, _LETTER_WEIGHT)
        if contexts > 1:
            _tilt(own, seen, size, _PAIR_WEIGHT)
        context = 0
        for j in range(len(letters)):
            if letters[j] < size:
                chance[j] = own[context, letters[j]]
                context = (context * size + letters[j]) & (contexts - 1)


@allocating
def _tilt(model: Array, seen: Array, classes: int, weight: float) -> None:
    """Scale each letter's chance by observed over expected, within classes of contexts."""
    contexts, size = model.shape
    observed, expected = np.full((classes, size), weight), np.full((classes, size), weight)
    for context in range(contexts):
        visits = seen[context].sum()
        for a in range(size):
            observed[context % classes, a] += seen[context, a]
            expected[context % classes, a] += visits * model[context, a]
    for context in range(contexts):
        for a in range(size):
            model[context, a] *= observed[context % classes, a] / expected[context % classes, a]
        total = model[context].sum()
        for a in range(size):
            model[context, a] /= total
