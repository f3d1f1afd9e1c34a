"""Values that write down what operators and NumPy's functions do to them."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from .._input.units import without_unit

_MOST_CHARACTERS = 10_000
# How tightly a text's outermost operator binds.
_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_FUNCTIONS = ("exp", "log", "log10", "sqrt", "abs", "sin", "cos", "tan", "arctan", "tanh", "erf")
ADVICE = (
    "write it in closed form, with operators, np.where, np.minimum, np.maximum, scipy.special.erf "
    f"and NumPy's {', '.join(_FUNCTIONS[:-1])}"
)


class Untraceable(TypeError):
    """An operation that no formula has."""


class TooLong(Exception):
    """Raised early, as a loop can double the text in each turn."""


def _refuse(operation: str, advice: str) -> NoReturn:
    raise Untraceable(f"it uses {operation}; {advice}")


def _infix(sign: str, binding: int, *, swapped: bool = False) -> Callable[[Any, Any], "Symbol"]:
    is_power = binding == _POWER

    def operate(a: Any, b: Any) -> "Symbol":
        left, right = (as_symbol(b), a) if swapped else (a, as_symbol(b))
        text = left.bound(binding + is_power) + sign + right.bound(binding + (not is_power))
        return Symbol(text, binding)

    return operate


def _comparison(sign: str) -> Callable[[Any, Any], Any]:
    def compare(a: Any, b: Any) -> "Symbol":
        condition = f"{a.text} {sign} {as_symbol(b).text}"
        return Symbol(f"where({condition}, 1, 0)", _ATOM, condition)

    return compare


class Symbol:
    """The text of a formula. One that is 1 or 0 also knows its `condition`."""

    __slots__ = ("binding", "condition", "text")

    def __init__(self, text: str, binding: int = _ATOM, condition: str | None = None) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise TooLong
        self.text = text
        self.binding = binding
        self.condition = condition

    def bound(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    __add__, __radd__ = _infix(" + ", _SUM), _infix(" + ", _SUM, swapped=True)
    __sub__, __rsub__ = _infix(" - ", _SUM), _infix(" - ", _SUM, swapped=True)
    __mul__, __rmul__ = _infix(" * ", _PRODUCT), _infix(" * ", _PRODUCT, swapped=True)
    __truediv__, __rtruediv__ = _infix(" / ", _PRODUCT), _infix(" / ", _PRODUCT, swapped=True)
    __pow__, __rpow__ = _infix("**", _POWER), _infix("**", _POWER, swapped=True)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __eq__, __ne__ = _comparison("=="), _comparison("!=")
    __hash__ = object.__hash__

    def __neg__(self) -> "Symbol":
        return Symbol("-" + self.bound(_POWER), _SIGN)

    def __pos__(self) -> "Symbol":
        return self

    def __abs__(self) -> "Symbol":
        return _call("abs", self)

    def __and__(self, other: Any) -> Any:
        return _where(self, other, 0) != 0

    def __or__(self, other: Any) -> Any:
        return _where(self, 1, other) != 0

    def __invert__(self) -> Any:
        return self == 0

    def __bool__(self) -> NoReturn:
        _refuse(
            "`if`, `and`, `or`, `min` or `max` on a value",
            "write np.where(condition, a, b), np.minimum or np.maximum",
        )

    def __float__(self) -> NoReturn:
        _refuse(
            "a value as a float, as math.exp and the rest of math, float() and ODE solvers do",
            "write np.exp and the like, or a closed form",
        )

    def __getitem__(self, _: Any = None, __: Any = None) -> NoReturn:
        _refuse("indexing, len or a loop over x", "write it for all x at once, with np.where")

    __int__ = __index__ = __complex__ = __float__
    __setitem__ = __len__ = __iter__ = __getitem__

    def __getattr__(self, name: str) -> Any:
        if name in _UFUNCS:  # how NumPy applies a function to an array of objects
            return lambda *others: _UFUNCS[name](self, *others)
        raise AttributeError(f"the attribute .{name} of a value")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.__name__ not in _UFUNCS:
            _refuse(ufunc.__name__ + ("" if method == "__call__" else f".{method}"), ADVICE)
        return _UFUNCS[ufunc.__name__](*map(as_symbol, inputs))

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Any:
        if function.__name__ not in _ARRAY_FUNCTIONS:
            _refuse(f"np.{function.__name__}", ADVICE)
        return _ARRAY_FUNCTIONS[function.__name__](*args, **options)


def as_symbol(value: Any) -> Symbol:
    if type(value) is Symbol:
        return value
    if type(value) is not float and type(value) is not int:
        value = without_unit(value, "a constant of the function")
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            return as_symbol(float(value) if isinstance(value, np.floating) else value.item())
        if not isinstance(value, Real):
            _refuse(f"a value of type {type(value).__name__}", "its constants must be real numbers")
    number = float(value)
    if number == math.pi:
        return Symbol("pi")
    if not math.isfinite(number):
        return Symbol("0 / 0" if math.isnan(number) else f"{np.sign(number):.0f} / 0", _PRODUCT)
    text = repr(number).removesuffix(".0")
    return Symbol(text, _SIGN if text[0] == "-" else _ATOM)


def _call(name: str, *args: Any) -> Symbol:
    return Symbol(f"{name}({', '.join([as_symbol(arg).text for arg in args])})")


def _where(condition: Any, a: Any, b: Any) -> Symbol:
    test = as_symbol(condition)
    return _call("where", Symbol(test.condition or f"{test.text} != 0"), a, b)


def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else _call("maximum", a, a_min)
    return raised if a_max is None else _call("minimum", raised, a_max)


def _polyval(coef: Any, x: Any) -> Any:
    total = coef[0]
    for value in coef[1:]:
        total = total * x + value
    return total


def _function(name: str) -> Callable[..., Symbol]:
    return lambda *args: _call(name, *args)


_exp, _log, _erf = map(_function, ("exp", "log", "erf"))

_UFUNCS: dict[str, Callable[..., Any]] = {
    **{name: _function(name) for name in (*_FUNCTIONS, "minimum", "maximum")},
    "add": Symbol.__add__,
    "subtract": Symbol.__sub__,
    "multiply": Symbol.__mul__,
    "divide": Symbol.__truediv__,
    "power": Symbol.__pow__,
    "float_power": Symbol.__pow__,
    "negative": Symbol.__neg__,
    "positive": Symbol.__pos__,
    "absolute": Symbol.__abs__,
    "fabs": Symbol.__abs__,
    "less": Symbol.__lt__,
    "less_equal": Symbol.__le__,
    "greater": Symbol.__gt__,
    "greater_equal": Symbol.__ge__,
    "equal": Symbol.__eq__,
    "not_equal": Symbol.__ne__,
    "logical_and": Symbol.__and__,
    "logical_or": Symbol.__or__,
    "logical_not": Symbol.__invert__,
    "square": lambda a: a**2,
    "reciprocal": lambda a: 1 / a,
    "hypot": lambda a, b: _call("sqrt", a**2 + b**2),
    "exp2": lambda a: 2**a,
    "expm1": lambda a: _exp(a) - 1,
    "log2": lambda a: _log(a) / _log(2),
    "log1p": lambda a: _log(1 + a),
    "sinh": lambda a: (_exp(a) - _exp(-a)) / 2,
    "cosh": lambda a: (_exp(a) + _exp(-a)) / 2,
    "deg2rad": lambda a: a * math.pi / 180,
    "radians": lambda a: a * math.pi / 180,
    "sign": lambda a: (a > 0) - (a < 0),
    "heaviside": lambda a, at_zero: _where(a == 0, at_zero, a > 0),
    "expit": lambda a: 1 / (1 + _exp(-a)),
    "erfc": lambda a: 1 - _erf(a),
    "ndtr": lambda a: (1 + _erf(a / _call("sqrt", 2))) / 2,
}

_ARRAY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": _where,
    "clip": _clip,
    "polyval": _polyval,
    "sinc": lambda a: _where(a == 0, 1, _call("sin", math.pi * a) / (math.pi * a)),
    "zeros_like": lambda a, dtype=None: as_symbol(0),
    "ones_like": lambda a, dtype=None: as_symbol(1),
    "full_like": lambda a, fill_value, dtype=None: as_symbol(fill_value),
}
