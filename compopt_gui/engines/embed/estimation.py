"""Regularised kernel estimation: Lu, Keles, Wright and Wahba (2005). `program` states it."""

import math

import numpy as np

from compopt_gui.contract.errors import Cancelled
from compopt_gui.contract.method import Axis, Curve, Line, Method, Plot
from compopt_gui.contract.parameters import option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result, check_start
from compopt_gui.contract.wording import count, number, percent
from compopt_gui.engines.blas import one_thread
from compopt_gui.engines.embed.barrier import MOST_PAIRS, Barrier
from compopt_gui.engines.embed.embedder import PLACING, Embedder, tell_penalty, tell_shared
from compopt_gui.engines.embed.frame import EmbeddingFrame, rank_of
from compopt_gui.engines.embed.objects import Objects
from compopt_gui.engines.embed.parameters import Embedding, suggest
from compopt_gui.engines.embed.program import Bounds
from compopt_gui.engines.embed.splitting import Splitting
from compopt_gui.engines.scaling import classical_scaling

_RUNG_GAP, _RUNG_STEPS = 2e-3, 200
_PATIENCE, _SLOW_GAP = 1000, 1e-3  # splitting that has not come so far by then gives way to Newton
_LOOSE, _CRAWLING = 0.1, 0.2  # connectivity over mean degree
_TOP_RUNG = 0.97  # of one more than the most pairs at an object, about where K collapses


class KernelEstimation(Embedding):
    ladder: int = option(
        0,
        "Afterwards, fit at so many larger λ too, to show how the eigenvalues fall.",
        label="Larger λ to try",
        low=0,
        high=20,
        advanced=True,
    )
    tol: float = option(
        1e-3,
        "Stop when the bounds lie within this share of the objective.",
        label="Gap tolerance",
        low=1e-10,
        below=1,
        advanced=True,
    )
    iterations: int = option(10_000, "Give up after so many steps.", low=1, advanced=True)


class Estimator(Embedder[KernelEstimation]):
    def __init__(self, job: Job[Objects, KernelEstimation]) -> None:
        super().__init__(job)
        with one_thread():
            self.fit = self._begin()
        self._ending: str | None = None
        top = _TOP_RUNG * (np.bincount(self.sample.pairs.ravel()).max() + 1)
        rungs = np.linspace(self.penalty, top, job.parameters.ladder + 1)
        self._rungs = sorted({float(f"{r:.3g}") for r in rungs[1:] if top > 1.1 * self.penalty})
        self._note_bounds()

    def _begin(self) -> Bounds:
        pairs, given, penalty = self.pairs, self.sample.given, self.penalty
        is_loose = self.is_local and self.tightness < _CRAWLING
        if is_loose and len(given) <= MOST_PAIRS and self.job.start is None:
            return Barrier(pairs, given, penalty)
        start = self._start()
        eased = start is None or not self.is_local  # easing would fold
        return Splitting(pairs, given, penalty, self.connectivity, start, eased=eased)

    def _start(self) -> Array | None:
        """The points of the frame to start from; an object that it lacks starts at the centre.

        Near neighbours start spread out along their shortest paths, as they are slow to unfold.
        """
        frame = self.job.start
        if not isinstance(frame, EmbeddingFrame) or not frame.points.any():
            return classical_scaling(self.sample.table_by_paths(), 3)[0] if self.is_local else None
        points = np.zeros((self.job.instance.count, 3))
        check_start(frame.order.max() < len(points))
        points[frame.order[: len(frame.points)]] = frame.points
        return points[self.sample.order[: self.sample.fitted]]

    def refine(self) -> bool:
        try:
            if self._ending is None:
                self._iterate()
            else:
                self._climb(self._rungs[len(self.spectra) - 1])
        except Cancelled:
            return False
        if len(self.spectra) > len(self._rungs):
            self.outcome = self._ending
        return True

    def _iterate(self) -> None:
        fit, given = self.fit, self.job.parameters
        if fit.steps == _PATIENCE and fit.gap > _SLOW_GAP and len(fit.given) <= MOST_PAIRS:
            fit = self.fit = Barrier.after(fit)
        decade = _decade(fit.gap)
        self.event = fit.step(self.job.interrupted)
        if fit.gap <= given.tol or fit.steps == given.iterations or fit.stalled:
            self.event = self._ending = "converged" if fit.gap <= given.tol else "iteration-limit"
            self.spectra[self.penalty] = fit.best.eigenvalues
        self.notable += bool(self._ending) or _decade(fit.gap) < decade
        self.show(fit.best if self._ending else fit.current)
        self._note_bounds()
        self.numbers = {
            "lambda": self.penalty,
            **fit.numbers(),
            "rank": rank_of(self.kernel.eigenvalues),
            "misfit": self.kernel.misfit,
            "trace": float(self.kernel.eigenvalues.sum()),
        }

    def _climb(self, penalty: float) -> None:
        """A whole fit at a larger penalty, of which only the eigenvalues are kept."""
        fit = Splitting(self.pairs, self.sample.given, penalty, self.connectivity)
        while fit.gap > _RUNG_GAP and fit.steps < _RUNG_STEPS:
            fit.step(self.job.interrupted)
        eigenvalues = self.spectra[penalty] = fit.best.eigenvalues
        self.event, self.notable = "ladder", self.notable + 1
        trace, rank = float(eigenvalues.sum()), rank_of(eigenvalues)
        self.numbers = {"lambda": penalty, "rank": rank, "trace": trace, "its gap": fit.gap}

    def _note_bounds(self) -> None:
        fit = self.fit
        self.values = {"objective": fit.upper, "lower_bound": fit.lower, "gap": fit.gap}

    def fraction(self) -> float | None:
        return min(math.log(max(self.fit.gap, 1e-12)) / math.log(self.job.parameters.tol), 1)

    def conclude(self) -> Result:
        fit, warnings = self.fit, []
        if self.kernel is not fit.best:
            self.show(fit.best)
        if self._ending != "converged":
            warnings.append(f"The fit ended early, with its bounds {percent(fit.gap)} apart.")
        elif not fit.best.eigenvalues.any() and fit.given.any():
            warnings.append(
                f"{tell_penalty(self.penalty)} is so large that K = 0, and every object lies at "
                "the same point. Lower the penalty, or leave it to suit the input."
            )
        if self.is_local and self.tightness < _LOOSE:
            warnings.append(
                "The pairs join only near neighbours, so noise can crumple the picture. Classical "
                "scaling, which follows their shortest paths, keeps it flat."
            )
        own = {"lower_bound": min(fit.lower, fit.upper), "gap": fit.gap, "warnings": warnings}
        if self._rungs:
            own["ladder"] = [{"penalty": at, "eigenvalues": e} for at, e in self.spectra.items()]
        return own


def _decade(gap: float) -> int:
    return math.ceil(math.log10(max(gap, 1e-12)))


def _suggest(objects: Objects, given: KernelEstimation) -> KernelEstimation:
    return suggest(objects, given, thinned=objects.sequences is not None)


def _sentence(objects: Objects, frame: EmbeddingFrame) -> str:
    if frame.event in ("start", "placed"):
        return tell_shared(objects, frame)
    n, values = frame.numbers, frame.values
    kept, trace = count(n["rank"], "eigenvalue"), number(n["trace"], 4)
    if frame.event == "ladder":
        return (
            f"Fitted again with {tell_penalty(n['lambda'])}, K would keep {kept}, and its trace "
            f"would be {trace}. The picture stays at {tell_penalty(frame.penalties[0])}."
        )
    lower, upper = number(values["lower_bound"]), number(values["objective"])
    bounds = f"optimum lies between {lower} and {upper}, a gap of {percent(values['gap'])}"
    if frame.event == "converged":
        return f"Converged: the {bounds}. K has rank {n['rank']:,}."
    if frame.event == "iteration-limit":
        return f"The fit can go no further: the {bounds}."
    state = f"K keeps {kept}, with misfit {number(n['misfit'], 4)} and trace {trace}."
    if frame.event == "newton":
        return f"{state} After this Newton step, the {bounds}."
    if frame.event == "certified":
        return f"{state} The multipliers prove that the {bounds}."
    if n["working lambda"] > n["lambda"]:
        return f"{state} The penalty is still easing in, at {tell_penalty(n['working lambda'])}."
    return f"{state} The best objective so far is {upper}."


_EVERY_STEP = "projected certified"
KERNEL_ESTIMATION = Method(
    name="kernel-estimation",
    title="Kernel estimation",
    summary=(
        "Fits a positive semidefinite K to noisy, incomplete dissimilarities, by minimising "
        "Σ |d − (Kii + Kjj − 2 Kij)| + λ trace K, and reads coordinates off its eigenvectors."
    ),
    parameters=KernelEstimation,
    solver=Estimator,
    pseudocode=(
        Line("repeat"),
        Line("  K ← W without its negative eigenvalues", _EVERY_STEP),
        Line("  X, y ← 2K − W, pulled towards the data", _EVERY_STEP),
        Line("  W ← W + X − K, extrapolated", _EVERY_STEP),
        Line("  every 5th step: a lower bound from y", "certified"),
        Line("  or, where that crawls: a Newton step", "newton"),
        Line("until the bounds meet", "converged iteration-limit"),
        Line("if asked, fit again at each larger λ", "ladder"),
        PLACING,
    ),
    sentence=_sentence,
    plots=(
        Plot(
            Axis(
                "Objective",
                (
                    Curve("objective", "Upper bound", "red"),
                    Curve("lower_bound", "Lower bound", "blue"),
                ),
                log=True,
            )
        ),
        Plot(Axis("Gap", (Curve("gap", "Gap", "purple"),), log=True)),
    ),
    notable="tenfold smaller gap, or newcomer",
    suggest=_suggest,
    resumable=True,
)
