"""A batch of polynomials of one degree, and its pickles of format version 1."""

from typing import Any

import numpy as np

from .._input.arrays import Array, Floats
from .._output.storage import State, _from_saved, refuse_newer
from .batch import Batch
from .keys import Keys
from .layout import Layout

_NO_FIT, _SHARED_DESIGN, _OWN_DESIGN = range(3)  # any other series has a record of its own


class PolynomialBatch(Batch, kind="polynomial_batch"):
    """A `Batch` of polynomials of one degree, whose `coef` are those of 1, x, x**2, ..."""

    __slots__ = ()

    @property
    def degree(self) -> int:
        """The degree of every polynomial."""
        return len(self.parameter_names) - 1

    def _traits(self) -> dict[str, Any]:
        _, *others = super()._traits().items()
        return {"degree": self.degree, **dict(others)}

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        refuse_newer(state[0])
        _, results, axis, keys = state
        layout = Layout(results.route.shape, 0, None if keys is None else Keys({"key": keys}))
        names = [f"coef_{k}" for k in range(results.degree + 1)]
        saved = {"version": 1, "kind": self._kind, "fit_kind": "polynomial", "axis": axis}
        loaded = _from_saved(
            {**saved, **layout.state(), "parameter_names": names, "series": results.states()}
        )
        super().__init__(loaded._core, loaded._result, loaded._axis, layout, loaded._fits)


class Results:
    """The arrays in a pickle of format version 1, which sets these attributes."""

    degree: int
    ridge: float
    weighting: str
    route: Array
    n: Array
    rss: Floats
    coef: Floats
    stderr: Floats
    # A row: the Newton coefficients and the total sum of squares, or the number of a record.
    curves: Floats
    # Which series have one, the last standing for all; and for each, the domain, nodes, scales and
    # the upper triangle of the components, column by column.
    designs: tuple[Array, Floats]
    # Records: the domain, nodes, scales, Newton coefficients, edf, residual_std, r_squared, cov,
    # and the components.
    hard: Floats

    def states(self) -> list[State]:
        """Return each series as a fit of that version saved itself."""
        design_of = np.cumsum(self.designs[0]) - 1
        with np.errstate(all="ignore"):
            return [
                self._state(series, route, design_of[series if route == _OWN_DESIGN else -1])
                for series, route in enumerate(self.route.flat)
            ]

    def _state(self, series: int, route: int, design: int) -> State:
        terms, n, rss = self.degree + 1, self.n.item(series), self.rss.item(series)
        if route == _NO_FIT:
            return {"reason": f"it has too few distinct x for degree {self.degree}", "n": n}
        row = self.curves.reshape(-1, terms + 1)[series]
        designed = route in (_SHARED_DESIGN, _OWN_DESIGN)
        records = self.hard.reshape(-1, terms * (2 * terms + 3) + 3)
        numbers = self.designs[1][design] if designed else records[int(row[0])]
        domain, nodes, scales, rest = np.split(numbers, [2, terms + 1, 2 * terms])
        if designed:
            newton, total, components = row[:terms], row[terms], np.zeros((terms, terms))
            components[np.tril_indices(terms)] = rest
            powers = components @ _in_powers(nodes, scales)
            edf = terms - self.ridge * (powers**2).sum()
            std = np.sqrt(rss / (n - edf)) if n > edf else np.nan
            r_squared = 1 - rss / total if total > 0 else 1
            cov = powers.T @ powers * (1 if self.weighting == "sigma" else std**2)
        else:
            ends = [terms, terms + 3, terms + 3 + terms**2]
            newton, (edf, std, r_squared), cov, components = np.split(rest, ends)
        basis = {"domain": domain.tolist(), "nodes": nodes.tolist(), "scales": scales.tolist()}
        curve, *others = (
            {"form": "newton", "order": 0, **basis, "coef": coef.tolist()}
            for coef in (newton, *components.reshape(terms, terms))
        )
        coef, stderr = (table.reshape(-1, terms)[series] for table in (self.coef, self.stderr))
        statistics = {"rss": rss, "edf": edf, "residual_std": std, "r_squared": r_squared}
        return {
            "curve": curve,
            "coef": coef,
            "ridge": self.ridge,
            "robustness": None,
            "statistics": {"n": n, "weighting": self.weighting, **statistics},
            "uncertainty": {"components": others, "stderr": stderr, "cov": cov.ravel()},
        }


def _in_powers(nodes: Floats, scales: Floats) -> Floats:
    """Return a row of ascending power coefficients for each Newton polynomial."""
    rows = np.eye(len(nodes) + 1)
    for k, (node, scale) in enumerate(zip(nodes, scales, strict=True)):
        rows[k + 1] = (np.roll(rows[k], 1) - node * rows[k]) * scale
    return rows
