"""The report's Proposals 1 and 2, after Lawrence and others (1993). They differ in one line.

A step holds the same sequence out in every chain, and a sweep holds out each in turn.
"""

import math
from typing import Any, Literal

import numpy as np

from compopt_gui.contract.errors import InputError
from compopt_gui.contract.method import Line, Method
from compopt_gui.contract.parameters import Parameters, option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result, Solver, check_start
from compopt_gui.contract.wording import equation, number, shorten
from compopt_gui.engines.jit import scalars
from compopt_gui.engines.motif.chains import (
    NO_HAND,
    TIE,
    Chains,
    Hand,
    Rules,
    Scratch,
    sample,
    scatter,
    score_held_out,
)
from compopt_gui.engines.motif.frame import INFORMATION, FoundMotif, MotifFrame, motif_result
from compopt_gui.engines.motif.sequences import WIDEST, MotifSequences
from compopt_gui.engines.motif.sites import chances_of
from compopt_gui.engines.rng import generators

_AFFORDABLE = 4e9  # letters scored in a run of default length


class Sampling(Parameters):
    width: int | None = option(
        None, "How many letters a site has.", label="Width k", low=1, high=WIDEST
    )
    chains: int = option(20, "Independent random starts.", low=1, high=1000)
    iterations: int | None = option(
        None, "The most sweeps over all the sequences.", low=1, high=10**9
    )
    pseudocount: float = option(
        1.0, "Added to each count; 1 is Laplace's rule.", low=1e-6, high=1e6, advanced=True
    )
    strands: Literal["given"] = option("given", "Only the search reads both.", advanced=True)
    sites: Literal["one"] = option(
        "one", "Only the search lets a sequence have none.", advanced=True
    )


class Position(Parameters):
    position: int | None = option(
        None, "The new site's start, in the chain on show.", low=1, unset="by the rule"
    )


class Draw(Position):
    u: float | None = option(
        None,
        "The draw: the site is the first whose running total of probability passes it.",
        label="Draw u",
        low=0,
        below=1,
        unset="random",
    )


class Sampler(Solver[MotifSequences, Sampling]):
    """Proposal 2. Its last step returns to the best sites that it remembers."""

    state: Chains
    greedy = False

    def __init__(self, job: Job[MotifSequences, Sampling]) -> None:
        super().__init__(job)
        sequences, given = job.instance, job.parameters
        assert given.width and given.iterations
        self.width, order = given.width, sequences.usable(given.width)
        sequences.check_chains(given.chains)
        amounts = np.arange(len(order) + 1)
        shares = amounts / len(order)
        bits = shares * np.log2(np.where(shares > 0, shares * sequences.size, 1)) / self.width
        smoothed = np.log(amounts + given.pseudocount)
        self.rules = Rules(
            sequences.letters, sequences.offsets, sequences.room, order, smoothed, bits, self.greedy
        )
        self.total = given.iterations * len(order)
        self._scratch = self._new_scratch()
        self._widths = np.full(given.chains, self.width, np.int32)
        self._followed: int | None = None
        sites = self._first_sites()
        each = scalars(
            information=0.0, record=-1.0, recorded_at=0, before=0, u=-1.0, moved=0, converged=0
        )
        self.state = Chains(
            sites,
            np.zeros((given.chains, self.width, sequences.size), np.int32),
            sites.copy(),
            generators(job.seed, given.chains),
            each.repeat(given.chains),
            scalars(step=0, leader=0, record=-1.0, gained=0, gains=-1, converged=0),
        )
        scatter(self.rules, self.state)

    def _first_sites(self) -> Array:
        """Those of `job.start`, best chain first, centred on the new width; 0 for a random one."""
        sequences, start = self.job.instance, self.job.start
        sites = np.zeros((self.job.parameters.chains, sequences.count), np.int32)
        if isinstance(start, MotifFrame):
            check_start(start.sites.shape[1] == sequences.count)
            same_chains = len(start.sites) == len(sites)
            for c, row in enumerate(sites):
                source = ((0 if same_chains else start.leader) + c) % len(start.sites)
                moved = np.abs(start.sites[source]) + (start.widths[source] - self.width) // 2
                fits = (start.sites[source] != 0) & (moved > 0) & sequences.fit(moved, self.width)
                row[fits] = moved[fits]
        return sites

    def twin(self) -> "Sampler":
        twin = super().twin()
        twin._scratch = self._new_scratch()
        return twin

    def _new_scratch(self) -> Scratch:
        sequences = self.job.instance
        return Scratch(
            np.empty(sequences.lengths.max()), np.zeros((self.width, sequences.size + 1))
        )

    def take(self, steps: int, hand: Hand = NO_HAND) -> int:
        if self.steps == self.total:
            self.stopped = "finished"
            return 1
        taken = sample(
            self.rules, self.state, hand, self._scratch, min(steps, self.total - self.steps)
        )
        if self.state.now["converged"][0]:
            self.stopped = "converged"
        elif self.greedy and self.steps + taken == self.total:
            self.stopped = "iteration-limit"
        return taken

    def take_chosen(self, choice: Position) -> None:
        """The choice is for the chain on show, which from then on stays on show."""
        leader, u = self._shown(), getattr(choice, "u", None)
        self._followed = leader
        if choice.position is None:
            self.take(1, Hand(leader, -1, -1.0 if u is None else u))
            return
        if u is not None:
            raise InputError("Give the position or the draw u, not both.")
        held = self._held(self.steps + 1)
        scores = self._scores_at(leader, held)
        if reason := refusal(self.job.instance, held, scores, choice.position, greedy=self.greedy):
            raise InputError(reason)
        self.state.each["u"][leader] = -1.0
        self.take(1, Hand(leader, choice.position - 1, -1.0))

    def fraction(self) -> float | None:
        return None if self.greedy else self.steps / (self.total + 1)

    def frame(self) -> MotifFrame:
        chains, leader, best = self.state, self._shown(), self._best()
        now = chains.now[0]
        sites, information = chains.sites.copy(), chains.each["information"].copy()
        event, held, numbers = "start", -1, {}
        if self.steps > self.total:
            event, leader = "finish", self._leader()
            sites[leader], information[leader] = best.sites, chains.each["record"][leader]
        elif self.steps:
            held = self._held(self.steps)
            numbers = self._numbers(leader, held)
            event = (
                "best" if now["gained"] else "stay" if numbers["from"] == numbers["to"] else "move"
            )
            event = "converged" if now["converged"] else event
        return MotifFrame(
            step=self.steps,
            event=event,
            numbers={"chain": leader + 1, **numbers},
            values={"information": information.item(leader)},
            notable=int(now["gains"]),
            sites=sites,
            widths=self._widths,
            information=information.astype(np.float32),
            leader=leader,
            best=best,
            held=held,
            before=chains.each["before"].astype(np.int32) if held >= 0 else None,
        )

    def result(self) -> Result:
        return motif_result(self.job.instance, [self._best()])

    def _numbers(self, c: int, held: int) -> dict[str, Any]:
        chain, start = self.state.each[c], self.state.sites.item(c, held)
        numbers = {
            "iteration": (self.steps - 1) // len(self.rules.order) + 1,
            "sequence": held + 1,
            "from": int(chain["before"]),
            "to": start,
            "p": chances_of(self._scores_at(c, held)).item(start - 1),
        }
        return numbers | ({"u": float(chain["u"])} if chain["u"] >= 0 else {})

    def _scores_at(self, c: int, held: int) -> Array:
        site = self.state.sites.item(c, held)
        score_held_out(self.rules, self.state.counts[c].copy(), held, site, self._scratch)
        return self._scratch.scores[: self.job.instance.lengths[held] - self.width + 1]

    def _leader(self) -> int:
        return self.state.now["leader"].item()

    def _shown(self) -> int:
        return self._leader() if self._followed is None else self._followed

    def _held(self, step: int) -> int:
        return self.rules.order.item((step - 1) % len(self.rules.order))

    def _best(self) -> FoundMotif:
        sites = self.state.sites if self.greedy else self.state.best
        return FoundMotif(sites=sites[self._leader()].copy(), width=self.width)


class Climber(Sampler):
    """Proposal 1."""

    greedy = True


def refusal(
    sequences: MotifSequences,
    held: int,
    scores: Array,
    position: int,
    *,
    greedy: bool,
    base: int = 1,
) -> str:
    """Why the held-out sequence's site cannot go to a position, or nothing if it can."""
    name, shown = shorten(sequences.names[held]), position - 1 + base
    if position > len(scores):
        return f"A site in {name} can start no later than at {len(scores) - 1 + base:,}."
    if scores[position - 1] == -math.inf:
        return f"A site at {shown:,} in {name} would cover a masked letter."
    if greedy and scores[position - 1] < scores.max() - TIE:
        best = int(scores.argmax())
        right, wrong = (equation("p", p, 3) for p in chances_of(scores)[[best, position - 1]])
        return (
            f"Proposal 1 takes the likeliest position in {name}. "
            f"That is {best + base:,}, with {right}; {shown:,} has {wrong}."
        )
    return ""


def _suggest(sequences: MotifSequences, given: Sampling) -> Sampling:
    width = given.width or len(sequences.planted_word) or max(1, min(12, sequences.widest_motif))
    affordable = _AFFORDABLE / (given.chains * max(len(sequences.letters), 1) * width)
    return given.filled(width=width, iterations=int(np.clip(affordable // 10 * 10, 30, 100)))


def _sentence(sequences: MotifSequences, frame: MotifFrame) -> str:
    n, bits = frame.numbers, f"{number(frame.values['information'], 3)} bits a column"
    if frame.event == "start":
        return f"Each chain starts with one site in each sequence. The best of them has {bits}."
    best = f"chain {n['chain']}, with {bits}"
    if frame.event == "finish":
        return f"The answer is the best state that any chain was ever in: that of {best}."
    if frame.event == "converged":
        return f"A whole sweep moved no site in any chain. The best is {best}."
    how = f"the draw {equation('u', n['u'], 3)} picks" if "u" in n else "it takes"
    change = "where the site was" if n["from"] == n["to"] else f"in place of {n['from']:,}"
    return (
        f"Chain {n['chain']} holds out {shorten(sequences.names[frame.held])}. By the profile of "
        f"the rest, {how} position {n['to']:,} ({equation('p', n['p'], 3)}), {change}. "
        f"That gives {bits}{', the best yet' * (frame.event == 'best')}."
    )


_HOLD_OUT = (
    Line("X ← a random site in each sequence", "start"),
    Line("repeat, for each sequence i in turn"),
    Line("  M ← smoothed profile of the other sites"),
    Line("  P(j) ∝ ∏ M(letter j + l − 1 of i, l)"),
)
_SHARED: dict[str, Any] = {
    "parameters": Sampling,
    "sentence": _sentence,
    "plots": (INFORMATION,),
    "notable": "new best",
    "suggest": _suggest,
    "resumable": True,
}
GREEDY = Method(
    name="greedy",
    title="Greedy (Proposal 1)",
    summary="Holds one sequence out, and moves its site to the likeliest position.",
    solver=Climber,
    pseudocode=(
        *_HOLD_OUT,
        Line("  xᵢ ← argmax P", "move stay best"),
        Line("until a sweep moves no site", "converged"),
    ),
    choice=Position,
    **_SHARED,
)
GIBBS = Method(
    name="gibbs",
    title="Gibbs sampling (Proposal 2)",
    summary="Holds one sequence out, and draws its site in proportion to how well each fits.",
    solver=Sampler,
    pseudocode=(
        *_HOLD_OUT,
        Line("  xᵢ ← a draw from P", "move stay best"),
        Line("  if I(X) > I(Xbest):  Xbest ← X", "best"),
        Line("return Xbest", "finish"),
    ),
    choice=Draw,
    **_SHARED,
)
