"""The parameters that the methods share, and the values that suit an input."""

from dataclasses import replace
from typing import TypeVar

from compopt_gui.contract.parameters import Parameters, option
from compopt_gui.engines.embed.objects import MOST_FITTED, Objects

_PENALTY_SHARE = 0.25  # of the pairs' connectivity; from all of it, K starts to collapse
FIT_ALL_UP_TO, _SUBSET = 1000, 500
_BUDDIES, _AMONG = 55, 280  # as in the talk; more objects keep that share


class Embedding(Parameters):
    penalty: float | None = option(
        None,
        "The weight λ of trace K. A larger one leaves fewer dimensions, and at last none.",
        label="Penalty λ",
        low=0,
        high=1e12,
    )
    buddies: int | None = option(
        None,
        "Fit only each object's pairs with so many random others. A table's default is all.",
        low=1,
    )
    dimensions: int = option(3, "The cutoff: how many coordinates are kept.", low=1, high=100)
    fit: int | None = option(
        None,
        "Fit so many objects, chosen at random, and place the rest as newcomers.",
        label="Objects to fit",
        low=2,
        high=MOST_FITTED,
    )


EmbeddingT = TypeVar("EmbeddingT", bound=Embedding)


def suggest(objects: Objects, given: EmbeddingT, *, thinned: bool = False) -> EmbeddingT:
    """With pairs missing, the penalty is left to the solver, which sees how they connect."""
    size = len(objects.residents)
    subset = _SUBSET if objects.complete else FIT_ALL_UP_TO
    fit = min(size, given.fit or (size if size <= FIT_ALL_UP_TO else subset))
    buddies = max(_BUDDIES, _BUDDIES * fit // _AMONG) if thinned else None
    filled = replace(given, fit=fit).filled(buddies=buddies)
    if not objects.complete:
        return filled
    return filled.filled(penalty=penalty_for(min(fit, filled.buddies or fit)))


def penalty_for(connectivity: float) -> float:
    return float(f"{_PENALTY_SHARE * connectivity:.2g}")
