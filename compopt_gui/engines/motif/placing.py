"""Sites that a method does not place itself: those in copies, and those of a run cut short."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from compopt_gui.contract.errors import Cancelled, Interrupted, never
from compopt_gui.contract.records import Array
from compopt_gui.engines.motif.background import flat_text, text_of
from compopt_gui.engines.motif.frame import FoundMotif
from compopt_gui.engines.motif.priors import priors_for
from compopt_gui.engines.motif.refine import Model, improve
from compopt_gui.engines.motif.sequences import MotifSequences
from compopt_gui.engines.motif.sites import counts_of, shares_of
from compopt_gui.engines.motif.slices import letters_per_slice

_COUNTED = 100_000  # letters in which the commonest word is sought


def with_copied_sites(
    motif: FoundMotif,
    model: Model | None,
    whole: MotifSequences,
    purged: MotifSequences,
    *,
    both: bool,
    optional: bool,
    interrupted: Interrupted,
) -> FoundMotif:
    """The motif of `purged`, with the sites that its model finds in the copies of `whole`.

    Unless sites are `optional`, what the masks left of a sequence had to have a site, however
    poor. That one gives way if the sequence's best window is in a copy. With no `model`, windows
    are scored as the samplers do it: by the smoothed profile of the sites, and no background.
    """
    if model is None:
        text = flat_text(whole, both=both, interrupted=interrupted)
        profile = shares_of(counts_of(whole, motif.sites, motif.width) + 1.0)
        model = Model(profile, 1.0, 0.5 if both else 1.0, -1)
    else:
        text = text_of(whole, both=both, interrupted=interrupted)[0]
    priors, model = priors_for(np.full(whole.size, 1 / whole.size), 1.0), model._replace(prior=-1)
    best = improve(text, priors, model, optional=optional, interrupted=interrupted).sites
    is_copied = (best != 0) & ~purged.fit(best, motif.width)
    if optional or np.count_nonzero(motif.sites[~is_copied]) < 2:
        is_copied &= motif.sites == 0
    return replace(motif, sites=motif.sites * ~is_copied, copied=best * is_copied)


def with_copied_sites_at_once(
    motif: FoundMotif,
    model: Model | None,
    whole: MotifSequences,
    purged: MotifSequences,
    *,
    both: bool,
    optional: bool,
    interrupted: Interrupted,
) -> FoundMotif:
    """The same, but never cancelled: with no time to scan, a site that must be is put anywhere."""
    if len(whole.letters) <= letters_per_slice(motif.width) // 2:
        interrupted = never
    with suppress(Cancelled):
        return with_copied_sites(
            motif, model, whole, purged, both=both, optional=optional, interrupted=interrupted
        )
    if optional:
        return motif
    return replace(motif, copied=_first_windows(whole, motif.width) * (motif.sites == 0))


def completed(sequences: MotifSequences, motif: FoundMotif) -> FoundMotif:
    """With its first window as the site of each sequence that lacks one."""
    firsts = _first_windows(sequences, motif.width)
    return replace(motif, sites=np.where(motif.sites != 0, motif.sites, firsts))


def commonest_word(sequences: MotifSequences, width: int, *, optional: bool) -> FoundMotif:
    """An answer that takes no time: the windows that begin with the commonest word near the start.

    The word has as many letters as can be counted in a small table.
    """
    letters, sites = sequences.letters[:_COUNTED], np.zeros(sequences.count, np.int32)
    starts = np.flatnonzero(sequences.room[: max(len(letters) - width + 1, 0)] >= width)
    words = np.zeros(len(starts), np.int64)
    for k in range(min(width, 8 if sequences.size == 4 else 4)):
        words = words * sequences.size + letters[starts + k]
    starts = starts[words == np.bincount(words, minlength=1).argmax()]
    owners = sequences.owners(starts)
    sites[owners] = starts - sequences.offsets[owners] + 1
    motif = FoundMotif(sites=sites, width=width)
    return motif if optional and np.count_nonzero(sites) > 1 else completed(sequences, motif)


def _first_windows(sequences: MotifSequences, width: int) -> Array:
    """The first site that fits in each sequence, or 0."""
    usable, sites = np.flatnonzero(sequences.widest >= width), np.zeros(sequences.count, np.int32)
    firsts, room = sequences.offsets[usable], sequences.room
    sites[usable] = 1
    if (is_later := room[firsts] < width).any():
        fits = room >= width
        starts = np.flatnonzero(fits[1:] > fits[:-1]) + 1
        sites[usable[is_later]] += starts[starts.searchsorted(firsts[is_later])] - firsts[is_later]
    return sites
