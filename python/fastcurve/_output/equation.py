"""A polynomial as an equation, in as plain a form as holds the curve."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from .. import _core
from .._input.arrays import Floats

MOST_DIGITS = 17  # these hold any double

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLACES = 256
_SHIFT_COSTS_DIGITS = 2  # x is shifted only if that saves more digits than this
_ROUNDING = 1e-14  # of a curve's values, relative to the largest


def holds(curve: _core.Curve, written: Callable[[Floats], Any], digits: int) -> bool:
    """Return whether `written` follows the curve to that many digits of its range."""
    return _follows(curve, written, _places(curve), _tolerance(curve, digits))


def polynomial_text(curve: _core.Curve, degree: int, digits: int) -> str:
    """Return a sum of powers of x, or of x less a round number, with at least these digits."""
    forms = [
        (needed + _SHIFT_COSTS_DIGITS * (shift != 0), shift, terms)
        for shift in (0.0, _round_centre(curve))
        for needed, terms in [next(_roundings(curve, degree, shift, digits), (math.inf, []))]
    ]
    cost, shift, terms = min(forms, key=lambda form: form[0])
    if cost == math.inf:
        return _nested_newton(curve)
    base = f"({_less(shift)})".replace(" - ", " − ") if shift else "x"
    powers = [
        "",
        f" {base}",
        *(f" {base}" + str(k).translate(_RAISED) for k in range(2, degree + 1)),
    ]
    signed = "".join(
        f" {'−' if term[0] == '-' else '+'} {term.lstrip('-')}{power}"
        for term, power in zip(terms, powers, strict=False)
        if float(term)
    )
    return ("−" if signed.startswith(" −") else "") + signed[3:] or "0"


def polynomial_python(curve: _core.Curve, degree: int) -> str:
    """Return the plainest nested form that loses nothing to cancellation."""
    for shift in (0.0, _round_centre(curve)):
        coef = _taylor(curve, degree, shift)
        if _powers_hold(curve, coef, shift, MOST_DIGITS):
            return _nested(coef.tolist(), [f"({_less(shift)})" if shift else "x"] * degree)
    return _nested_newton(curve)


def _follows(curve: _core.Curve, written: Callable[[Floats], Any], x: Floats, reach: float) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.all(np.abs(written(x) - curve.evaluate(x)) <= reach))


def _powers_hold(curve: _core.Curve, coef: Floats, shift: float, digits: int) -> bool:
    """Return whether these hold the curve, also at the data, between which it may swing far."""

    def written(x: Floats) -> Any:
        return polyval(x - shift, coef)

    # The Newton nodes are x of the data. Should the curve be 0 at them, the last term is its size.
    state = curve.state()
    nodes = np.array(state["nodes"], float)
    size = np.abs(curve.evaluate(nodes)).max(initial=abs(state["coef"][-1]))
    reach = max(10.0 ** (1 - digits), _ROUNDING) * size
    return holds(curve, written, digits) and _follows(curve, written, nodes, reach)


def _places(curve: _core.Curve) -> Floats:
    lower, upper = curve.domain
    share = np.linspace(0, 1, _PLACES)
    return lower * (1 - share) + upper * share


def _tolerance(curve: _core.Curve, digits: int) -> float:
    values = curve.evaluate(_places(curve))
    size, span = float(np.abs(values).max()), float(values.max()) - float(values.min())
    is_constant = span <= _ROUNDING * size
    return max(10.0 ** (1 - digits) * (size if is_constant else span), _ROUNDING * size)


def _round_centre(curve: _core.Curve) -> float:
    """Return the middle of the domain, moved by at most a twentieth of it to a round number."""
    lower, upper = curve.domain
    half = upper / 2 - lower / 2
    return round(lower + half, -math.floor(math.log10(half / 5))) if half / 5 > 0 else lower


def _taylor(curve: _core.Curve, degree: int, shift: float) -> Floats:
    return np.array([curve.derivative(k).at(shift) / math.factorial(k) for k in range(degree + 1)])


def _roundings(
    curve: _core.Curve, degree: int, shift: float, digits: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each number of digits that holds the curve, with the coefficients written so."""
    coef = _taylor(curve, degree, shift)
    with np.errstate(all="ignore"):
        sizes = np.abs(coef) * np.abs(np.subtract(curve.domain, shift)).max() ** np.arange(
            degree + 1
        )
        coef[sizes < _tolerance(curve, MOST_DIGITS)] = 0  # left by rounding
        # No term needs more digits than keep its share of the tolerance.
        enough = np.ceil(np.log10(5 * (degree + 1) * sizes / _tolerance(curve, digits)))
    for most in range(digits, MOST_DIGITS + 1):
        each = np.fmax(digits, np.fmin(enough, most)).astype(int)
        # The constant may have more, as no shift of x would save those of an offset in y.
        for first in (each[0], int(np.fmax(digits, np.fmin(enough[0], MOST_DIGITS)))):
            terms = [f"{c:.{count}g}" for c, count in zip(coef, [first, *each[1:]], strict=True)]
            if _powers_hold(curve, np.array(terms, float), shift, digits):
                yield most, terms


def _less(number: float) -> str:
    return f"x {'-' if number >= 0 else '+'} {abs(number)!r}".removesuffix(".0")


def _nested(coef: list[float], factors: list[str]) -> str:
    """Return c0 + f0 * (c1 + f1 * (c2 + ...))."""
    text = repr(coef[-1])
    for value, factor in zip(coef[-2::-1], factors[::-1], strict=True):
        text = f"{value!r} + {factor} * " + (f"({text})" if " " in text else text)
    return text


def _nested_newton(curve: _core.Curve) -> str:
    """Return the form in which the core holds the curve."""
    state = curve.state()
    pairs = zip(state["nodes"], state["scales"], strict=True)
    return _nested(state["coef"], [f"({_less(node)}) * {scale!r}" for node, scale in pairs])
