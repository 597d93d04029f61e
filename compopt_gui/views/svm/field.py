"""A model's functions over a grid in the plane, quickly enough for every frame."""

from functools import partial

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.blas import one_thread
from compopt_gui.engines.svm.fit import SvmFit, by_row
from compopt_gui.engines.svm.model import Model
from compopt_gui.engines.svm.samples import Samples
from compopt_gui.engines.svm.setting import SvmSetting, Training
from compopt_gui.views.svm.plane import Plane

MOST_ENTRIES = 4_000_000  # of the samples
MOST_CLASSES = 12
_BUDGET = 800_000  # kernel values for a frame
_BLOCK = 60_000  # of those at a time, which stay in the processor's cache
_PRODUCT_BUDGET = 60_000_000  # multiplications, where the kernel splits into u and v


class Field:
    """A point of the plane meets a training row only through three products, found once here."""

    def __init__(self, samples: Samples, plane: Plane, setting: SvmSetting) -> None:
        self.training = Training(samples, setting)
        shift = 0 if setting.shift is None else setting.shift
        # u and v are measured from the origin of the training rows, or their squares would cancel.
        self._centre = np.zeros(2) if plane.is_projected else plane.axes @ (shift - plane.origin)
        origin = plane.origin + self._centre @ plane.axes - shift
        self._basis = basis = np.vstack([plane.axes, origin]) * setting.factor
        self._products, self._gram = self.training.x @ basis.T, basis @ basis.T
        gram = self._gram
        is_square = abs(gram[0, 1]) <= 1e-9 * (gram[0, 0] * gram[1, 1]) ** 0.5
        self._splits = setting.kernel.kind == "rbf" and is_square

    def affordable_nodes(self, fit: SvmFit) -> float:
        support = np.count_nonzero(by_row(fit.alphas != 0))
        if self.training.kernel.is_linear or not support:
            return np.inf
        return (_PRODUCT_BUDGET / fit.alphas[0].size if self._splits else _BUDGET) / support

    def leads(self, fit: SvmFit, u: Array, v: Array) -> Array:
        """For each class, v by u: its lead over the closest other, or NaN while untrained."""
        model = Model(self.training, fit)
        u, v = u - self._centre[0], v - self._centre[1]
        with one_thread():  # a second would spin while a solver has its core
            if fit.weights is None:
                values = model.combine(partial(self._times, u, v)) + fit.bias
            else:
                values = _nodes(u, v) @ (self._basis @ fit.weights.T) + fit.bias
        values, k = values.T.reshape(-1, len(v), len(u)), model.classes
        if fit.joint:
            best, second = np.sort(values, axis=0)[:-3:-1]
            return values - np.where(values == best, second, best)
        leads = np.full((k, len(v), len(u)), np.nan)
        for value, first, later in zip(values, *np.triu_indices(k, 1), strict=True):
            if value.any():
                leads[first], leads[later] = (
                    np.fmin(leads[first], -value),
                    np.fmin(leads[later], value),
                )
        return leads

    def _times(self, u: Array, v: Array, rows: Array, weights: Array) -> Array:
        kernel, products, gram = self.training.kernel, self._products[rows], self._gram
        lengths, columns = self.training.lengths[rows], np.atleast_2d(weights.T).T
        if self._splits:
            # Each row's foot in the plane, and its squared height above it.
            sizes = np.where(np.diagonal(gram)[:2] > 0, np.diagonal(gram)[:2], np.inf)
            along = products[:, :2] - gram[2, :2]
            height = lengths - 2 * products[:, 2] + gram[2, 2] - (along**2 / sizes).sum(axis=1)
            roots = np.sqrt(kernel.gamma * np.diagonal(gram)[:2])
            across, up = (  # measured from the grid's corner, so that single precision is enough
                _bell(
                    np.square(
                        np.subtract.outer(root * (t - t[0]), root * (foot - t[0]), dtype="f4")
                    )
                )
                for root, t, foot in zip(roots, (u, v), (along / sizes).T, strict=True)
            )
            lifted = (columns.T * _bell(kernel.gamma * height)).astype(np.float32)
            sums = np.stack([((up * one) @ across.T).ravel() for one in lifted], axis=1)
        else:
            nodes = _nodes(u, v)
            if kernel.is_linear:
                sums = nodes @ (products.T @ columns)
            else:
                across, blocks = products.T.copy(), []
                for part in np.array_split(nodes, 1 + len(nodes) * len(lengths) // _BLOCK):
                    own = ((part @ gram) * part).sum(axis=1, keepdims=True)
                    blocks.append(kernel.of_products(part @ across, own, lengths) @ columns)
                sums = np.vstack(blocks)
        return sums.astype(float).reshape(-1, *weights.shape[1:])


def _nodes(u: Array, v: Array) -> Array:
    """Return a row (u, v, 1) for each node of the grid."""
    return np.column_stack([np.tile(u, len(v)), v.repeat(len(u)), np.ones(len(u) * len(v))])


def _bell(exponent: Array) -> Array:
    """exp(-exponent), cut off before products of three could underflow, which is slow."""
    return np.exp(-np.clip(exponent, 0, 22).astype(np.float32, copy=False))
