"""Least squares for any formula, with no need of starting values."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._input.arrays import Floats
from .._input.axis import NUMBERS, Axis
from .._input.options import real_number
from .._input.rows import NanPolicy, prepare
from .._input.units import without_unit
from .._output.storage import State
from .answers import ParametricFit
from .formula_text import equation_python, equation_text, read_formula
from .method import NoiseMode, Shared, method, shared_options

Start = Mapping[str, Any] | Sequence[Any] | Floats | None

_STATES = ("free", "fixed", "at bound")  # as the core numbers them


class FormulaFit(ParametricFit, kind="formula"):
    """The result of `fit_model`. Its errors and bands are those of the linearised formula."""

    __slots__ = ()
    _fit: _core.FormulaFit

    @property
    def formula(self) -> str:
        """The text of the formula. A named model's ``x0`` is written as its value."""
        return self._fit.formula

    @property
    def params(self) -> dict[str, float]:
        """The parameters by name, in the order of the signature or of first appearance."""
        return self._fit.params()

    @property
    def errors(self) -> dict[str, float]:
        """The standard errors by name: 0 if fixed, and infinite if the data cannot determine it."""
        return dict(zip(self.params, self.stderr.tolist(), strict=True))

    @property
    def coef(self) -> Floats:
        """`params` as an array."""
        return np.array([*self.params.values()])

    @property
    def stderr(self) -> Floats:
        """`errors` as an array."""
        return self._fit.standard_errors

    @property
    def cov(self) -> Floats:
        """The covariance of `coef`; NaN between an undetermined parameter and another."""
        return self._fit.covariance.reshape(len(self._fit.states), -1)

    @property
    def at_bound(self) -> tuple[str, ...]:
        """The names of the parameters that ended on one of their bounds."""
        return self._in_state("at bound")

    def _in_state(self, state: str) -> tuple[str, ...]:
        pairs = zip(self.params, self._fit.states, strict=True)
        return tuple(name for name, code in pairs if _STATES[code] == state)

    def _equation_text(self, digits: int) -> str:
        return equation_text(self._fit.curve, digits)

    def _equation_python(self) -> str:
        return equation_python(self._fit.curve)

    def _traits(self) -> dict[str, Any]:
        return {"formula": repr(" ".join(self.formula.split()))}

    def _parameters(self) -> dict[str, Any]:
        return {"parameter": list(self.params), "value": self.coef, "stderr": self.stderr}

    def _notes(self) -> list[str]:
        notes = {
            "Fixed: {}.": self._in_state("fixed"),
            "On a bound, where errors are only a guide: {}.": self.at_bound,
            "The data cannot determine: {}.": [n for n, e in self.errors.items() if e == math.inf],
        }
        own = [note.format(", ".join(names)) for note, names in notes.items() if names]
        return [*own, *super()._notes()]

    def _state(self) -> State:
        return {**super()._state(), "states": [_STATES[code] for code in self._fit.states]}

    @classmethod
    def _from_state(cls, state: State) -> "FormulaFit":
        states = [_STATES.index(name) for name in state["states"]]
        fit, axis = cls._load(state, cls._load_uncertainty(state, len(states), len(states) ** 2))
        return cls(_core.FormulaFit(fit, states), axis)


def formula_model(
    axis: Axis, shared: Shared, model: Any, start: Start, bounds: Any, fixed: Any
) -> _core.FormulaModel:
    if isinstance(start, np.ndarray):
        start = without_unit(start, "start").tolist()
    listed = start if isinstance(start, list | tuple) else None
    formula, names = read_formula(model, None if listed is None else len(listed))
    if listed is not None:
        if len(listed) != len(names):
            raise ValueError(
                f"start must have one value for each parameter ({', '.join(names)}), "
                f"got {len(listed)}; a dict may give only some"
            )
        start = dict(zip(names, listed, strict=False))
    return _core.FormulaModel(
        shared,
        formula,
        _by_name(start, "start", _number, axis),
        _by_name(bounds, "bounds", _range, axis),
        _by_name(fixed, "fixed", _number, axis),
    )


@method(formula_model, FormulaFit)
def fit_model(
    x: ArrayLike,
    y: ArrayLike,
    model: str | Callable[..., Any],
    *,
    start: Start = None,
    bounds: Mapping[str, tuple[Any, Any]] | None = None,
    fixed: Mapping[str, Any] | None = None,
    weights: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    robust: bool = False,
    quantile: float | None = None,
    noise: NoiseMode = "auto",
    nan_policy: NanPolicy = "raise",
    time_unit: Any = None,
) -> FormulaFit:
    """Fit a formula by least squares. It needs no starting values.

    Parameters
    ----------
    x, y : array_like
        The points, in any order. x may hold dates or durations.
    model : str or callable
        A formula such as ``"a * exp(-x / tau) + c"``, in which every name but ``x``, ``pi`` and the
        functions is a parameter; a name from `fastcurve.models`; or a function ``f(x, a, b, ...)``
        of NumPy operations, which is called once, on symbols. Text is parsed, never executed.
    start : dict or sequence, optional
        Starting values for any of the parameters by name, or for all in their order. With all of
        them there is no search, unless they lead to no minimum that determines the parameters.
    bounds : dict, optional
        ``(lower, upper)`` by name. Either may be None.
    fixed : dict, optional
        Values, by name, that are not fitted.
    weights, sigma, robust, quantile, noise, nan_policy, time_unit
        As for `fit_polynomial`.

    Returns
    -------
    FormulaFit

    Raises
    ------
    ValueError
        For text that is no formula, fewer points than free parameters, or no convergence.
    TypeError
        For a function that does more than a formula can, such as ``if`` on a value.

    Examples
    --------
    >>> x = np.arange(10.0)
    >>> fit = fit_model(x, 5 * np.exp(-x / 3) + 1, "a * exp(-x / tau) + c")
    >>> fit.equation()
    'y = 5 * exp(−x / 3) + 1'
    """
    data, axis = prepare(x, y, weights, sigma, nan_policy, time_unit)
    shared = shared_options(axis, robust, quantile, noise)
    return FormulaFit(formula_model(axis, shared, model, start, bounds, fixed).fit(data), axis)


def _by_name(
    given: Any, option: str, read: Callable[[Any, str, Axis], Any], axis: Axis
) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, dict | Mapping):
        raise TypeError(f"{option} must be a dict by the names of parameters, got {given!r}")
    values = {}
    for name, value in given.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"{option} names {name!r}, which is no parameter")
        values[name] = read(value, f"{option}[{name!r}]", axis)
    return values


def _number(value: Any, name: str, axis: Axis) -> float:
    """Return a parameter's value. Where x holds dates, a date stands for its place along x."""
    if axis is NUMBERS or (isinstance(value, Real) and not isinstance(value, np.timedelta64)):
        return real_number(value, name)
    return axis.number(value, name)


def _range(pair: Any, name: str, axis: Axis) -> tuple[float, float]:
    ends = without_unit(pair, name).tolist() if isinstance(pair, np.ndarray) else pair
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError(f"{name} must be a pair (lower, upper), got {pair!r}")
    lower, upper = ends
    return (
        -math.inf if lower is None else _number(lower, name, axis),
        math.inf if upper is None else _number(upper, name, axis),
    )
