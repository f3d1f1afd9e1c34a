"""From text, a name or a function to the core's formula, and from a fitted one back to text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from .. import _core
from .._output.equation import MOST_DIGITS, holds
from .forms import FORMS
from .tracing import trace

_NAMED = _core.named_formulas()
_SPACED = {"+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="}


class NamedFormula(str):
    """The text of a formula in `fastcurve.models`, which remembers its name."""

    name: str

    def __new__(cls, name: str) -> "NamedFormula":
        self = super().__new__(cls, _NAMED[name][0].text)
        self.name = name
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedFormula, (self.name,)


def read_formula(model: Any, count: int | None) -> tuple[_core.Formula, tuple[str, ...]]:
    """Return the formula and its parameters. A function of ``*args`` is given `count` of them."""
    if isinstance(model, str):
        return _known(model.name if isinstance(model, NamedFormula) else model)
    if callable(model):
        return _parsed(*trace(model, count))
    raise TypeError(
        "model must be a formula as text, a name from fastcurve.models, or a function "
        f"f(x, a, b, ...), got {type(model).__name__}"
    )


@lru_cache(maxsize=64)
def _known(text: str) -> tuple[_core.Formula, tuple[str, ...]]:
    if text not in _NAMED:
        return _parsed(text, ())
    formula, count = _NAMED[text]
    return formula, tuple(formula.names[:count])


@lru_cache(maxsize=64)
def _parsed(text: str, names: tuple[str, ...]) -> tuple[_core.Formula, tuple[str, ...]]:
    formula = _core.Formula(text.encode(errors="replace"), names)
    return formula, tuple(formula.names)


def _load_curve(
    text: str, names: list[str], values: Any, direction: Any, order: int, domain: Any
) -> _core.Curve:
    return _core.FormulaCurve(_parsed(text, tuple(names))[0], values, domain, direction, order)


FORMS["formula"] = _load_curve


def equation_text(curve: _core.FormulaCurve, digits: int) -> str:
    """Return the formula with its numbers, in the fewest digits from these that hold the curve."""

    def suffice(counts: list[int]) -> bool:
        rounded = [float(number) for number in written(counts)]
        other = _core.FormulaCurve(curve.formula, rounded, curve.domain, [], 0)
        return holds(curve, other.evaluate, digits)

    def written(counts: list[int]) -> list[str]:
        # Rounding up may leave the range of floats.
        numbers = [f"{value:.{count}g}" for value, count in zip(curve.values, counts, strict=True)]
        pairs = zip(numbers, curve.values, strict=True)
        return [number if abs(value) < 1e308 else repr(value) for number, value in pairs]

    counts = [MOST_DIGITS] * len(curve.values)
    for most in range(digits, MOST_DIGITS):
        if suffice([most] * len(counts)):
            counts = [most] * len(counts)
            break
    for j, most in enumerate(counts):
        fewer = (k for k in range(digits, most) if suffice([*counts[:j], k, *counts[j + 1 :]]))
        counts[j] = next(fewer, most)
    text = _substitute(curve.formula, written(counts)).replace("**", "^")
    text = text.replace("* (x - 0)", "* x")  # a named formula's x0
    return re.sub(r"(?<!\de)-", "−", text)


def equation_python(curve: _core.FormulaCurve) -> str:
    return _substitute(curve.formula, [repr(value) for value in curve.values])


def _substitute(formula: _core.Formula, numbers: Sequence[str]) -> str:
    """Return the formula in Python's spelling, with a number in place of each parameter."""
    by_name = dict(zip(formula.names, numbers, strict=True))
    tokens = [{"^": "**", "π": "pi"}.get(token, token) for token in formula.tokens()]
    parts: list[str] = []
    for before, token, after in zip(["(", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token.isdigit():
            token = token.lstrip("0") or "0"
        number = by_name.get(token, token)
        if number != token and number.startswith("-"):
            if after == "**" or before == "**":
                number = f"({number})"
            elif before in ("+", "-"):
                flipped = parts[-1].replace(before, "+" if before == "-" else "-")
                parts[-1], number = "" if flipped == "+" else flipped, number[1:]
        is_infix = token in _SPACED and before not in {*_SPACED, "(", ",", "**"}
        parts.append(f" {number} " if is_infix else ", " if token == "," else number)
    return "".join(parts)
