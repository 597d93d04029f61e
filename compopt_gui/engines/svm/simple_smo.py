"""The report's Algorithm 5.2, after Platt (1998): the next violator, and a partner at random."""

from typing import Any, NamedTuple, Self

import numpy as np

from compopt_gui.contract.errors import InputError
from compopt_gui.contract.method import Line, Method
from compopt_gui.contract.parameters import Parameters, option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result
from compopt_gui.contract.wording import equation, number
from compopt_gui.engines.casts import u32
from compopt_gui.engines.jit import inline, kernel
from compopt_gui.engines.rng import below, generators
from compopt_gui.engines.svm.assembly import SHARED_LINES, solver_of, with_shared_sentences
from compopt_gui.engines.svm.fit import PLOTS, SvmFit, SvmFrame, two_class_fit
from compopt_gui.engines.svm.pair_story import pair_numbers, tell_move, tell_pair
from compopt_gui.engines.svm.pairs import limits, new_note
from compopt_gui.engines.svm.parameters import Penalised, suggest
from compopt_gui.engines.svm.rows import Rows, entry, row, rows_of
from compopt_gui.engines.svm.samples import Samples, row_size
from compopt_gui.engines.svm.setting import Training
from compopt_gui.engines.svm.trainer import Story, Trainer

EVENTS = ("start", "moved", "no-room", "flat", "tiny")
_MOVED, _NO_ROOM, _FLAT, _TINY = range(1, 5)


class SimpleSmo(Penalised):
    passes: int = option(
        30,
        "Stop after this many passes in a row that change no α.",
        label="Quiet passes",
        low=1,
        high=10**6,
        advanced=True,
    )


class ChosenPair(Parameters):
    i: int | None = option(
        None, "The row of a KKT violator, from 1.", label="Row i", low=1, unset="next"
    )
    j: int | None = option(None, "The row of its partner.", label="Row j", low=1, unset="random")


class Rules(NamedTuple):
    y: Array
    bounds: Array
    diagonal: Array
    tol: float
    passes: int


class Search(NamedTuple):
    alphas: Array
    sums: Array  # f(x) without b, kept up to date in place of the report's sums on lines 6 and 9
    w: Array  # for a linear kernel, and then in place of `sums`
    rng: Array
    note: Array


@kernel
def _search(rows: Rows, rules: Rules, search: Search, chosen_j: int, steps: int) -> int:
    """Try up to `steps` pairs. `next` is always the coming violator, or -1 at the end."""
    now, count = search.note[0], len(rules.y)
    for taken in range(steps + 1):
        _find_violator(rows, rules, search)
        if now.next < 0 or taken == steps:
            return taken
        i = now.next
        j = (i + 1 + below(search.rng, count - 1)) % count if chosen_j < 0 else chosen_j
        now.event = _try_pair(rows, rules, search, i, j)
        now.changed += now.event == _MOVED
        now.moves += now.event == _MOVED
        now.next += 1
    return steps


@inline
def violates(y: float, error: float, alpha: float, bound: float, tol: float) -> bool:
    return (y * error < -tol and alpha < bound) or (y * error > tol and alpha > 0)


@inline
def _sum(rows: Rows, search: Search, i: int) -> float:
    if not len(search.w):
        return search.sums[i]
    (starts, places, values), total = rows.by_row, 0.0
    for at in range(u32(starts[i]), u32(starts[i + 1])):
        total += values[at] * search.w[u32(places[at])]
    return total


@inline
def _add(rows: Rows, search: Search, i: int, di: float, j: int, dj: float) -> None:
    """Let f(x) follow a change of y alpha in rows i and j."""
    if len(search.w):
        starts, places, values = rows.by_row
        for k, change in ((i, di), (j, dj)):
            for at in range(starts[k], starts[k + 1]):
                search.w[places[at]] += change * values[at]
        return
    slot = row(rows, i, -1)
    sums, row_i, row_j = search.sums, rows.cache[slot], rows.cache[row(rows, j, slot)]
    for t in range(len(sums)):
        sums[t] += di * row_i[t] + dj * row_j[t]


@inline
def _find_violator(rows: Rows, rules: Rules, search: Search) -> None:
    now, y = search.note[0], rules.y
    while now.quiet < rules.passes:
        for i in range(now.next, len(y)):
            error = _sum(rows, search, i) + now.b - y[i]
            if violates(y[i], error, search.alphas[i], rules.bounds[i], rules.tol):
                now.next = i
                return
        now.quiet = 0 if now.changed else now.quiet + 1
        now.next = now.changed = 0
    now.next = -1


@kernel
def _try_pair(rows: Rows, rules: Rules, search: Search, i: int, j: int) -> int:
    y, bounds, diagonal, tol, _ = rules
    alphas, now = search.alphas, search.note[0]
    Ei, Ej = _sum(rows, search, i) + now.b - y[i], _sum(rows, search, j) + now.b - y[j]
    old_i, old_j, Kij = alphas[i], alphas[j], entry(rows, i, j)
    eta = diagonal[i] + diagonal[j] - 2 * Kij
    now.i, now.j, now.old_i, now.old_j = i, j, old_i, old_j
    now.error_i, now.error_j, now.eta = Ei, Ej, eta
    L, H = limits(y[i] != y[j], old_i, old_j, bounds[i], bounds[j])
    if L >= H:
        return _NO_ROOM
    if eta <= 0:
        return _FLAT
    new_j = min(max(old_j + y[j] * (Ei - Ej) / eta, L), H)
    if abs(new_j - old_j) < tol * _unit(bounds[j], eta):
        return _TINY
    alphas[j] = _snapped(new_j, old_j, bounds[j])
    alphas[i] = _snapped(old_i + y[i] * y[j] * (old_j - new_j), old_i + old_j, bounds[i])
    di, dj = y[i] * (alphas[i] - old_i), y[j] * (alphas[j] - old_j)
    b1 = now.b - Ei - di * diagonal[i] - dj * Kij
    b2 = now.b - Ej - di * Kij - dj * diagonal[j]
    now.b = b1 if 0 < alphas[i] < bounds[i] else b2 if 0 < alphas[j] < bounds[j] else (b1 + b2) / 2
    _add(rows, search, i, di, j, dj)
    return _MOVED


@inline
def _unit(bound: float, eta: float) -> float:
    """What `tol` is a share of. The printed 1 would forbid every move if C is small or K large."""
    return min(1.0, bound, 1 / eta)


@inline
def _snapped(alpha: float, scale: float, bound: float) -> float:
    """An alpha that only rounding keeps from a bound is put on it."""
    return 0.0 if alpha < 1e-14 * scale else bound if alpha > bound * (1 - 1e-14) else alpha


class SimpleTrainer(Trainer[SimpleSmo]):
    state: Search

    def __init__(self, job: Job[Samples, SimpleSmo], training: Training) -> None:
        super().__init__(job, training)
        given, alphas = job.parameters, self.first_alphas()
        self.rules = Rules(training.y, self.bounds, training.diagonal, given.tol, given.passes)
        self.most_steps = max(10**7, 2000 * training.count)
        self._rows: Rows | None = None
        x, beta, sums, w = training.x, alphas * training.y, np.zeros(0), np.zeros(0)
        if training.kernel.is_linear:
            w = x.T @ beta
        else:
            sums = training.kernel.times(x, x, beta)
        start = job.start.fit if isinstance(job.start, SvmFrame) else None
        b = float(start.bias[0]) if start and start.rho == 1 else 0.0
        note = new_note(b=b, event=0, next=0, changed=0, quiet=0, moves=0)
        self.state = Search(alphas, sums, w, generators(job.seed), note)
        self.take(0)

    def take(self, steps: int, j: int = -1) -> int:
        x, function = self.training.x, self.training.kernel
        self._rows = self._rows or rows_of(x, function, compressed=function.is_linear)
        steps = min(steps, self.most_steps - self.steps, self.quick_steps())
        taken = _search(self._rows, self.rules, self.state, j, steps)
        if self.state.note["next"] < 0:
            unmet = self.fit().violators(self.bounds, self.rules.tol * (1 + 1e-9)).any()
            self.stopped = "no-more-progress" if unmet else "converged"
        elif self.steps + taken == self.most_steps:
            self.stopped = "step-limit"
        return taken

    def take_chosen(self, choice: ChosenPair) -> None:
        now, y = self.state.note[0], self.training.y
        i = int(now["next"]) if choice.i is None else self._place(choice.i)
        j = -1 if choice.j is None else self._place(choice.j)
        if i == j:
            raise InputError("i and j must be two different rows.")
        error, alpha = self._sums()[i] + now["b"] - y[i], self.state.alphas[i]
        if not violates(y[i], error, alpha, self.bounds[i], self.rules.tol):
            raise InputError(
                f"Row {choice.i} meets its KKT condition, with {equation('α', alpha, 4)} and "
                f"{equation('y·f(x)', y[i] * error + 1, 4)}. i must be a violator."
            )
        now["next"] = i
        self.take(1, j)

    def quick_steps(self) -> int:
        x = self.training.x
        return max(
            1, int(2**26 / (20 + row_size(x) if self.state.w.size else x.shape[0] * 8 + x.size))
        )

    def fit(self) -> SvmFit:
        alphas, bias = self.state.alphas.copy(), float(self.state.note["b"][0])
        return two_class_fit(self.training.y, alphas, self._sums(), self.bounds, self.c, bias)

    def _sums(self) -> Array:
        return self.training.x @ self.state.w if self.state.w.size else self.state.sums

    def story(self) -> Story:
        now = self.state.note[0]
        if not now["event"]:
            return Story("start", {})
        pair = (int(now["i"]), int(now["j"]))
        numbers = pair_numbers(self.training, self.bounds, pair, now, self.state.alphas[list(pair)])
        numbers["b"] = float(now["b"]) - self.training.origin_effect(self.state.alphas)
        return Story(EVENTS[now["event"]], numbers, int(now["moves"]), pair)

    def result(self) -> Result:
        self._rows = None
        return super().result()

    def twin(self) -> Self:
        twin = super().twin()
        twin._rows = None
        return twin

    def _place(self, row: int) -> int:
        places = np.flatnonzero(self.training.setting.rows == row - 1)
        if not places.size:
            is_held = row <= self.training.samples.count
            raise InputError(f"Row {row} is held out." if is_held else f"There is no row {row}.")
        return int(places[0])


def _sentence(_samples: Any, frame: SvmFrame) -> str:
    n = frame.numbers
    if frame.event == "moved":
        return tell_move(frame)
    if frame.event == "no-room":
        return f"{tell_pair(frame)}, but L = H = {number(n['L'], 4)}: αⱼ has no room, so skip it."
    if frame.event == "flat":
        return (
            f"{tell_pair(frame)}, but {equation('η', n['eta'], 3)}: no peak to aim at, so skip it."
        )
    change = min(max(n["unclipped alpha j"], n["L"]), n["H"]) - n["old alpha j"]
    how = (
        f"move by only {number(change, 2)}" if change else f"be clipped back to {n['alpha j']:.4g}"
    )
    return f"{tell_pair(frame)}, but αⱼ would {how}, so skip it."


SIMPLE_SMO = Method(
    name="simple-smo",
    title="SMO, simple",
    summary="Takes each KKT violator in turn, and optimises its α together with a random other.",
    parameters=SimpleSmo,
    solver=solver_of(SimpleTrainer),
    pseudocode=(
        Line("α ← 0, b ← 0", "start"),
        Line("for each violator i, until passes are quiet"),
        Line("  j ← at random; if L = H: skip", "no-room"),
        Line("  η ← Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ; if η ≤ 0: skip", "flat"),
        Line("  αⱼ′ ← αⱼ + yⱼ(Eᵢ − Eⱼ) / η, clipped to [L, H]"),
        Line("  if αⱼ′ is hardly new: skip", "tiny"),
        Line("  αⱼ ← αⱼ′; αᵢ follows; update b", "moved"),
        *SHARED_LINES,
    ),
    sentence=with_shared_sentences(_sentence),
    plots=PLOTS,
    notable="change of α",
    suggest=suggest,
    resumable=True,
    choice=ChosenPair,
)
