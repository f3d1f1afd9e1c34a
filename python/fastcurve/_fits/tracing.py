"""A Python function, called once on symbols, writes its own formula."""

import inspect
import traceback
from collections.abc import Callable
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from .symbols import ADVICE, Symbol, TooLong, Untraceable, as_symbol

# Reading a signature takes longer than a small fit.
_ARGUMENTS: WeakKeyDictionary[FunctionType, tuple[tuple[str, ...], str | None]] = (
    WeakKeyDictionary()
)


def trace(function: Callable[..., Any], count: int | None) -> tuple[str, tuple[str, ...]]:
    """Return the text of ``function(x, *parameters)``, and the parameters' names."""
    names = _parameter_names(function, count)
    try:
        return as_symbol(function(Symbol("x"), *map(Symbol, names))).text, names
    except TooLong:
        raise ValueError("the function's formula has more than 10,000 characters") from None
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        fault = (
            error if isinstance(error, Untraceable) else f"it fails on symbols ({error}); {ADVICE}"
        )
        raise TypeError(
            f"the function cannot be read as a formula{_callee(error)}: {fault}"
        ) from error


def _callee(error: Exception) -> str:
    """Return the name of what the traced function was calling, unless that was a symbol."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][2:]
    if not frames or frames[0].f_globals.get("__name__") == Symbol.__module__:
        return ""
    return f", in its call of {frames[0].f_code.co_name}"


def _parameter_names(function: Callable[..., Any], count: int | None) -> tuple[str, ...]:
    names, rest = _arguments(function)
    if rest is not None:
        if count is None and not names:
            raise TypeError(
                f"the function takes *{rest}, so start must be a sequence, whose length counts the "
                "parameters; or name each of them"
            )
        names += tuple(f"{rest}{k}" for k in range((count or 0) - len(names)))
    return names


def _arguments(function: Callable[..., Any]) -> tuple[tuple[str, ...], str | None]:
    """Return the names of the positional arguments after the first, and that of ``*args``."""
    if type(function) is FunctionType and function in _ARGUMENTS:
        return _ARGUMENTS[function]
    parameters = inspect.signature(function).parameters.values()
    found = (
        tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)[1:],
        next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), None),
    )
    if type(function) is FunctionType:
        _ARGUMENTS[function] = found
    return found
