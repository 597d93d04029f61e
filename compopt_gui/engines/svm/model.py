"""A trained classifier: its decision values and predictions, and how good they are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.svm.fit import SvmFit, by_row
from compopt_gui.engines.svm.kernel import SvmKernel
from compopt_gui.engines.svm.parameters import SvmParameters
from compopt_gui.engines.svm.polling import poll, slices
from compopt_gui.engines.svm.samples import Matrix, Samples, is_dense, row_size, take_rows
from compopt_gui.engines.svm.setting import Training, setting_for, training_for

Product = Callable[[SvmKernel, Matrix, Matrix, Array], Array]  # K(x, z) @ weights
_ROWS_AT_A_TIME = 2**23  # over the decision values of a row


@dataclass(frozen=True, eq=False)
class Model:
    """Its functions are one f; one for each pair of classes, positive for the later class; or, for
    the joint machine, one for each class."""

    training: Training
    fit: SvmFit
    product: Product = SvmKernel.times

    @classmethod
    def of_result(cls, samples: Samples, result: Mapping[str, Any]) -> Self:
        known = SvmParameters.options()
        used = result["parameters"] | result.get("chosen", {})
        given = SvmParameters.of({name: used[name] for name in known if name in used})
        rows = np.asarray(result["train_rows"])
        if "weights_scaled" in result:
            training = training_for(samples, given, rows=rows)
        else:  # 0.1.1 gave `bias_scaled` about an origin that it never moved
            training = Training(samples, setting_for(samples, given, rows=rows))
        alphas, bias = np.asarray(result["alphas"], float), np.atleast_1d(result["bias_scaled"])
        weights = result.get("weights_scaled")
        fit = SvmFit(
            alphas=alphas,
            margins=alphas,
            bias=bias,
            c=np.inf,
            joint="gacv" in result,
            weights=None if weights is None else np.asarray(weights, float),
        )
        return cls(training, fit)

    @property
    def classes(self) -> int:
        return len(self.training.samples.classes)

    @cached_property
    def support(self) -> Array:
        return np.flatnonzero(by_row(self.fit.alphas != 0))

    def _by_class(self, values: Array) -> Array:
        """Return each class's sum of the pairs' values, negated where it is the earlier class."""
        totals, first = np.zeros((self.classes, len(values))), 0
        for k in range(self.classes - 1):
            pairs = values.T[first : first + self.classes - 1 - k]
            totals[k] -= pairs.sum(axis=0)
            totals[k + 1 :] += pairs
            first += len(pairs)
        return totals.T

    def combine(self, times: Callable[[Array, Array], Array]) -> Array:
        """The functions without b, where `times(rows, weights)` is K(points, rows) @ weights."""
        rows, alphas = self.support, self.fit.alphas
        if alphas.ndim == 1:
            return times(rows, (alphas * self.training.y)[rows])[:, None]
        if self.fit.joint:
            return times(rows, (alphas.mean(axis=1, keepdims=True) - alphas)[rows])
        labels = self.training.labels[rows]
        functions, first = np.zeros((0, 0)), np.triu_indices(self.classes, 1)[0]
        starts = np.searchsorted(first, np.arange(self.classes))  # of each class's later pairs
        for k in range(self.classes):
            own = rows[labels == k]
            sums = times(own, alphas[own]).T
            poll(5 * sums.size)
            functions = functions if k else np.zeros((len(first), sums.shape[1]))
            functions[starts[k] : starts[k] + self.classes - 1 - k] = -sums[k + 1 :]
            functions[starts[:k] + k - 1 - np.arange(k)] += sums[:k]
        return functions.T

    def values(self, x: Matrix) -> Array:
        """A row of the functions' values for each row of the scaled `x`."""
        kernel, z = self.training.kernel, self.training.x
        if kernel.is_linear:
            poll(x.size * len(self.fit.bias) / 8)
            return np.asarray(x @ self.scaled_weights.T + self.fit.bias)
        sums = self.combine(lambda rows, a: self.product(kernel, x, take_rows(z, rows), a))
        return sums + self.fit.bias

    def row_cost(self) -> float:
        """Return about the nanoseconds that it takes to classify a row."""
        kernel, x, k = self.training.kernel, self.training.x, self.classes
        sums = (
            row_size(x) * k * k / (16 if is_dense(x) else 2)
            if kernel.is_linear
            else len(self.support) * (kernel.cost(x) + k / 8)
        )
        return sums + 15 * row_size(x) + 10 * k * k + 200 * k

    def strengths(self, values: Array) -> Array:
        """A score for each class, of which the first highest wins."""
        if self.fit.joint:
            return values
        # The earlier class has each pair's vote, unless a positive value hands it to the later.
        return self._by_class(values > 0) + np.arange(self.classes)[::-1]

    def decide(self, x: Matrix) -> tuple[Array, Array]:
        """For scaled rows: the classes, and f(x) or, of more than two, every class's score."""
        height = _ROWS_AT_A_TIME // self.classes**2
        predicted, scores = [np.zeros(0, np.intp)], []
        for first in range(0, max(x.shape[0], 1), height):
            values = self.values(x if x.shape[0] <= height else x[first : first + height])
            poll(10 * values.size)
            strengths = self.strengths(values)
            predicted.append(strengths.argmax(axis=1))
            scores.append(values[:, -1] if self.classes == 2 else self._graded(values, strengths))
        return np.concatenate(predicted), np.concatenate(scores)

    def decide_rows(self, rows: Array) -> tuple[Array, Array]:
        training = self.training
        return self.decide(training.setting.scaled_rows(training.samples, rows))

    def training_predictions(self, places: Array) -> Array:
        """Mostly known from the margins: a row that beats every other class is predicted right."""
        fit, predicted = self.fit, self.training.labels[places].astype(np.intp)
        if fit.margins.ndim == 1:
            predicted = (fit.margins[places] * self.training.y[places] > 0).astype(np.intp)
            doubtful = np.zeros(len(places), bool) if fit.resting is None else fit.resting[places]
        else:
            parts = slices(len(places), 5 * self.classes)
            wins = np.concatenate([(fit.margins[places[p]] > 0).sum(axis=1) for p in parts])
            doubtful = wins < self.classes - 1
        if doubtful.any():
            predicted[doubtful] = self.decide(take_rows(self.training.x, places[doubtful]))[0]
        return predicted

    @cached_property
    def scaled_weights(self) -> Array:
        """A linear kernel's weights on the scaled rows, a row for each function."""
        x, fit = self.training.x, self.fit
        if fit.weights is not None:
            return fit.weights
        if fit.alphas.ndim == 1:
            return np.asarray(x.T @ (fit.alphas * self.training.y))[None]
        return self.combine(lambda rows, a: np.asarray(take_rows(x, rows).T @ a)).T

    def plane(self) -> tuple[Array, Array]:
        """A linear kernel's weights, a row for each function, and biases, in the input's units."""
        setting = self.training.setting
        weights = self.scaled_weights * setting.factor
        return weights, self.fit.bias - (0 if setting.shift is None else weights @ setting.shift)

    def _graded(self, values: Array, votes: Array) -> Array:
        """Votes, with the decision values breaking ties, so that rows can be ranked."""
        if self.fit.joint:
            return values
        total = self._by_class(values)
        return votes + total / (3 * (np.abs(total) + 1))


def confusion(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts, with a row for each true class and a column for each predicted one."""
    cells = labels.astype(np.intp) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def accuracy(counts: Array) -> float:
    return float(np.trace(counts) / counts.sum())


def balanced_accuracy(counts: Array) -> float:
    sizes = counts.sum(axis=1)
    return float((np.diagonal(counts)[sizes > 0] / sizes[sizes > 0]).mean())


def roc(positive: Array, scores: Array) -> Array:
    """The curve's corners as (false, true) positive rates; none if a class is absent."""
    if positive.all() or not positive.any():
        return np.zeros((0, 2))
    poll(150 * len(scores))
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    hits = np.cumsum(positive[order])[ends]
    counts = np.vstack([(0, 0), np.column_stack([ends + 1 - hits, hits])])
    return counts / counts[-1]


def auc(labels: Array, scores: Array) -> float:
    """The area under the ROC curve; of many classes, the mean of each against the rest."""
    pairs = [(1, scores)] if scores.ndim == 1 else enumerate(scores.T)
    curves = [curve for k, column in pairs if len(curve := roc(labels == k, column))]
    return float(np.mean([np.trapezoid(c[:, 1], c[:, 0]) for c in curves])) if curves else np.nan


def gacv(model: Model) -> float:
    """Lee, Lin and Wahba's estimate, from one joint fit, of the hinge loss on rows left out.

    A row is taken to lose its own term of f, with no other row making up for it. Others do, and
    more so as C grows, so this is then far too high.
    """
    fit, k = model.fit, model.classes
    weights = model.training.setting.class_weights[model.training.labels]
    wrong, floor = ~np.isnan(fit.margins), -1 / (k - 1)
    f = floor * np.nan_to_num(fit.margins)
    f = np.where(wrong, f, -f.sum(axis=1, keepdims=True))
    above = f >= floor - 1e-6  # a free alpha's f is on the floor, but for rounding
    own_term = (fit.alphas.mean(axis=1, keepdims=True) - fit.alphas) * model.training.diagonal[
        :, None
    ]
    stretch = k / above.sum(axis=1, keepdims=True)  # (k - 1) (mu(f) - floor)
    return float(
        np.mean(weights * ((f - floor - stretch * own_term) * (wrong & above)).sum(axis=1))
    )
