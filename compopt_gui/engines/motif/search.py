"""The search for real work: a motif at a time, each with its significance."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from compopt_gui.contract.errors import Cancelled, InputError
from compopt_gui.contract.method import Axis, Curve, Line, Method, Plot
from compopt_gui.contract.parameters import Parameters, option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result, Solver, check_start
from compopt_gui.contract.wording import count, number
from compopt_gui.engines.motif.frame import (
    CONFIDENT,
    INFORMATION,
    FoundMotif,
    MotifFrame,
    blank_frame,
    motif_result,
    tell_chance,
)
from compopt_gui.engines.motif.hunt import Hunt, Plan, Step
from compopt_gui.engines.motif.refine import Model
from compopt_gui.engines.motif.sequences import WIDEST, MotifSequences
from compopt_gui.engines.motif.significance import against_control, erased, shuffled, tail_chance
from compopt_gui.engines.motif.sites import consensus_of, counts_of, shares_of

_SMALLEST_P = 1e-300
_HOPEFUL, _PROVEN = -2.0, -math.log10(CONFIDENT)  # log10 evidence, between which it is in doubt
_FEW_SHUFFLES = 4
_SLOW_TO_SEED = 1_000_000  # letters


class Search(Parameters):
    width: int | None = option(
        None, "How many letters a site has.", low=2, high=WIDEST, unset="best in range"
    )
    motifs: int = option(1, "How many motifs to find, one after another.", low=1, high=50)
    strands: Literal["both", "given"] | None = option(
        None, "Where sites may lie. Unless told, DNA is read on both strands."
    )
    sites: Literal["zero-or-one", "one"] | None = option(
        None, "Sites in each sequence. Unless told, a sequence may have none."
    )
    min_width: int | None = option(
        None, "Where the range of widths begins.", low=2, high=WIDEST, advanced=True
    )
    max_width: int | None = option(None, "Where it ends.", low=2, high=WIDEST, advanced=True)
    chains: int | None = option(
        None, "Seeds that race in each wave.", low=1, high=1000, advanced=True
    )
    effort: float = option(
        1.0, "Scales the words tried while no motif convinces.", low=0, high=1000, advanced=True
    )
    pseudocount: float | None = option(
        None, "Added to each count, in place of a fitted prior.", low=1e-3, high=1e6,
        unset="fitted", advanced=True,
    )  # fmt: skip
    shuffles: int | None = option(
        None, "Search so many shuffled copies too; p is the share that do as well.", low=0,
        high=10_000, unset="a few, if in doubt", advanced=True,
    )  # fmt: skip


class Searcher(Solver[MotifSequences, Search]):
    """A step is a wave of seeds, or a round of all its chains, so there are few of them."""

    def __init__(self, job: Job[MotifSequences, Search]) -> None:
        super().__init__(job)
        self._plan = _plan(job)
        self._rng = np.random.default_rng(job.seed)
        self._hunt = Hunt(job.instance, self._plan, self._rng)
        self._found: tuple[FoundMotif, ...] = ()
        self._step: Step = "start", {"order": self._hunt.order}
        self._gains, self._record = 0, -math.inf
        self._course = self._steps()

    def take(self, steps: int) -> int:
        self._step = next(self._course)
        if self._step[0] == "finish":
            self.stopped = "converged"
        elif self._hunt.chains and self._hunt.evidence > self._record + 0.5:
            self._gains, self._record = self._gains + 1, self._hunt.evidence
        return 1

    def _steps(self) -> Iterator[Step]:
        sequences, given, first = self.job.instance, self.job.parameters, self._hunt
        if len(sequences.letters) > _SLOW_TO_SEED:
            yield self._step  # a time limit runs from the end of the first step
        while True:
            hunt = self._hunt
            yield from hunt.steps(None if self._found else self._given_model())
            p, shuffles = yield from self._test(sequences, hunt.evidence)
            fit, width = hunt.best.fit, hunt.best.width
            if sequences.control is not None:
                p = max(p, against_control(sequences, fit.sites, width, both=self._plan.both))
            p, evidence = max(p, _SMALLEST_P), _log10(hunt.evidence)
            tested = replace(self._leading(), evidence=evidence, p_value=p, shuffles=shuffles)
            self._found += (tested,)
            if len(self._found) == given.motifs:
                break
            sequences = erased(sequences, hunt.text, fit.model.profile, fit.sites)
            if sequences.widest_motif < self._plan.narrowest:
                break
            yield "erase", {"p": p}
            self._hunt, self._record = Hunt(sequences, self._plan, self._rng), -math.inf
        self._hunt = first
        yield "finish", {"p": self._found[0].p_value}

    def _test(
        self, sequences: MotifSequences, evidence: float
    ) -> Generator[Step, None, tuple[float, int]]:
        """The chance that a shuffled copy has so much evidence, and how many were searched."""
        asked, bound = self.job.parameters.shuffles, math.exp(-max(evidence, 0))
        is_in_doubt = asked is None and _HOPEFUL < _log10(evidence) < _PROVEN
        theirs, beaten = [], 0
        for done in range(1, (_FEW_SHUFFLES if is_in_doubt else asked or 0) + 1):
            theirs.append(self._by_chance(sequences))
            beaten += theirs[-1] >= evidence
            numbers = {"shuffle": done, "its evidence": _log10(theirs[-1]), "as good": beaten}
            yield "shuffle", numbers
            if beaten and is_in_doubt:
                break
        if is_in_doubt:
            return min(bound, tail_chance(evidence, theirs)), len(theirs)
        return (beaten + 1) / (asked + 1) if asked else bound, len(theirs)

    def _by_chance(self, sequences: MotifSequences) -> float:
        """The evidence that the same hunt finds in a shuffled copy."""
        hunt = Hunt(shuffled(sequences, self._rng), self._plan, self._rng)
        for _ in hunt.steps():
            if self.job.interrupted():
                break
        return hunt.evidence

    def _given_model(self) -> Model | None:
        """The profile of the frame that the run starts from, cut or padded to an allowed width."""
        start, plan = self.job.start, self._hunt.plan
        if not isinstance(start, MotifFrame) or not start.sites[start.leader].any():
            return None
        sites, width = start.sites[start.leader], int(start.widths[start.leader])
        sequences = self.job.instance
        check_start(
            len(sites) == sequences.count and sequences.fit(abs(sites), width)[sites != 0].all()
        )
        wanted = min(max(width, plan.narrowest), plan.widest)
        counts = np.pad(counts_of(sequences, sites, width), ((WIDEST, WIDEST), (0, 0)))
        first = WIDEST + (width - wanted) // 2
        return Model(
            shares_of(counts[first : first + wanted] + 0.5), 0.9, 0.5 if plan.both else 1.0, -1
        )

    def _leading(self) -> FoundMotif:
        """The best chain's sites, turned so that most of them are on the given strand."""
        best = self._hunt.best
        return FoundMotif(sites=_upright(best.fit.sites), width=best.width)

    def frame(self) -> MotifFrame:
        hunt, (event, numbers) = self._hunt, self._step
        if not hunt.chains:
            return blank_frame(self.job.instance, step=self.steps, event=event, numbers=numbers)
        leader, best = hunt.leader, self._leading()
        present = int(np.count_nonzero(best.sites))
        sites = np.array([one.fit.sites for one in hunt.chains])
        information = [math.nan if one.dropped else one.fit.information for one in hunt.chains]
        values = {"information": hunt.best.fit.information, "evidence": _log10(hunt.evidence)}
        return MotifFrame(
            step=self.steps,
            event=event,
            numbers=numbers | {"chain": leader + 1, "width": best.width, "sites": present},
            values=values,
            notable=self._gains,
            sites=_upright(sites),
            widths=np.array([one.width for one in hunt.chains], np.int32),
            information=np.array(information, np.float32),
            leader=leader,
            best=best,
            found=self._found,
        )

    def result(self) -> Result:
        if not self._found and not self._hunt.chains:
            raise Cancelled
        sequences, given = self.job.instance, self.job.parameters
        result = motif_result(sequences, self._found or [self._leading()])
        result["background_order"] = self._hunt.order
        if self.stopped and len(self._found) < given.motifs:
            result["warnings"] += [f"After {count(len(self._found), 'motif')} no room was left."]
        return result


def _upright(sites: Array) -> Array:
    """Sites, or rows of them, turned so that most are on the given strand."""
    return np.where(np.sign(sites).sum(axis=-1, keepdims=True) < 0, -sites, sites)


def _log10(nats: float) -> float:
    return nats / math.log(10)


def _plan(job: Job[MotifSequences, Search]) -> Plan:
    sequences, given = job.instance, job.parameters
    assert given.min_width and given.max_width and given.chains
    if given.min_width > given.max_width:
        raise InputError(f"min_width, {given.min_width}, is above max_width, {given.max_width}.")
    both, optional = given.strands == "both", given.sites == "zero-or-one"
    if both and sequences.alphabet == "protein":
        raise InputError("A protein has only the given strand.")
    sequences.usable(given.min_width)
    sequences.check_chains(given.chains)
    return Plan(
        given.min_width,
        given.max_width,
        given.chains,
        both,
        optional,
        given.pseudocount,
        given.effort,
        job.threads,
        job.interrupted,
    )


def _suggest(sequences: MotifSequences, given: Search) -> Search:
    if given.width:
        given = replace(given, min_width=given.width, max_width=given.width)
    narrowest = given.min_width or max(2, min(6, given.max_width or 6, sequences.widest_motif))
    widest = given.max_width or max(30, narrowest)
    is_aligned = sequences.lengths.max() <= narrowest  # the sequences are the sites themselves
    return given.filled(
        min_width=narrowest,
        max_width=widest,
        chains=16 if narrowest == widest else 24,
        strands="both" if sequences.alphabet == "dna" and not is_aligned else "given",
        sites="one" if is_aligned else "zero-or-one",
    )


def _sentence(sequences: MotifSequences, frame: MotifFrame) -> str:
    n, event = frame.numbers, frame.event
    if event == "start":
        chain = f"a Markov chain of order {n['order']}"
        return f"The background is {chain}, tilted to each sequence's own letters."
    word = consensus_of(sequences, counts_of(sequences, frame.best.sites, frame.best.width))
    motif, evidence = f"{word}, with {count(n['sites'], 'site')}", frame.values["evidence"]
    if event in ("erase", "finish"):
        verdict = "a confident finding" if n["p"] <= CONFIDENT else "so it may be chance"
        which = f"Motif {len(frame.found) if event == 'erase' else 1}"
        masked = " Its sites are now masked." * (event == "erase")
        return f"{which} is {motif}: {tell_chance(n['p'])}, {verdict}.{masked}"
    if event == "shuffle":
        return (
            f"In shuffled copy {n['shuffle']:,} the best evidence is "
            f"{number(n['its evidence'], 2)}, against {number(evidence, 3)} here. "
            f"So far {count(n['as good'], 'copy', 'copies')} did as well."
        )
    return f"{_tell_work(event, n)} The best is {motif} and evidence {number(evidence, 3)}."


def _tell_work(event: str, n: dict[str, Any]) -> str:
    if event == "refine":
        return f"In {count(n['chains'], 'chain')}, each window is weighed and the profile remade."
    if event == "shift":
        return f"{n['shifted']} of {count(n['chains'], 'chain')} gained by moving the motif's ends."
    if "words" not in n:
        return "One chain starts from the given sites."
    windows = f"the best words near {count(n['words'], 'window')}"
    if event == "seed":
        return f"Chains start from spaced words that are too common, and from {windows}."
    return f"Nothing convinces yet, so new chains start from {windows}."


SEARCH = Method(
    name="search",
    title="Search",
    summary="Races strong seeds against a background, and says how significant each motif is.",
    parameters=Search,
    solver=Searcher,
    pseudocode=(
        Line("B ← a background model", "start"),
        Line("repeat, from more words each time", "reseed"),
        Line("  seed by projection and branching", "seed reseed"),
        Line("  while chains gain, halving them"),
        Line("    weigh each window; make M anew", "refine"),
        Line("    try moving the ends of M", "shift"),
        Line("until the evidence convinces"),
        Line("p ← test; mask the sites; go on", "shuffle erase finish"),
    ),
    sentence=_sentence,
    plots=(INFORMATION, Plot(Axis("Evidence", (Curve("evidence", "Evidence, log₁₀", "orange"),)))),
    notable="gain in evidence",
    suggest=_suggest,
    resumable=True,
)
