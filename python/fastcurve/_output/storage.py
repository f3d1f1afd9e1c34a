"""The saved form: strict JSON with a format version and a checksum. docs/saving.md describes it."""

import json
import math
import zlib
from typing import Any, ClassVar

import numpy as np

from .._input.arrays import Floats

VERSION = 2

State = dict[str, Any]


class Storable:
    """Gives a class `to_json`, `from_json` and pickling, if it names a `kind` and has a state."""

    __slots__ = ()
    _classes: ClassVar[dict[str, type["Storable"]]] = {}
    _kind: ClassVar[str]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls._kind = kind
            Storable._classes[kind] = cls

    def _state(self) -> State:
        """Return numbers, text, None, and flat lists and dicts of these: nothing of NumPy's."""
        raise NotImplementedError

    @classmethod
    def _from_state(cls, state: State) -> "Storable":
        """Rebuild from a state, which may be anything: check every size."""
        raise NotImplementedError

    def _saved(self) -> State:
        return {"format": "fastcurve", "version": VERSION, "kind": self._kind, **self._state()}

    def to_json(self) -> str:
        """Return strict JSON from which `fastcurve.from_json` rebuilds this object."""
        body = _strict(self._saved())
        return json.dumps({**body, "checksum": _checksum(body)}, separators=(",", ":"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_saved, (self._saved(),)


def from_json(text: str | bytes) -> Any:
    """Rebuild what `to_json` saved. No code from the text is run.

    Raises
    ------
    ValueError
        If the text is truncated, was edited, or comes from a newer release.

    Examples
    --------
    >>> import fastcurve as fc
    >>> fc.from_json(fc.fit_polynomial([0, 1], [1, 3], 1).to_json())(2)
    5.0
    """
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"from_json takes the JSON text, got {type(text).__name__}")
    try:
        body = json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the saved fit is truncated or is not valid JSON: {error}") from None
    if not isinstance(body, dict) or body.get("format") != "fastcurve":
        raise ValueError("this JSON is not a saved fastcurve fit")
    return _from_saved(body, checked=True)


def _from_saved(body: State, checked: bool = False) -> Any:
    """Rebuild from the content of the JSON, which is also what a pickle holds."""
    refuse_newer(body.get("version"))
    try:
        if checked and (
            body.pop("checksum", None) != _checksum(body)
            or body["version"] not in range(1, VERSION + 1)
        ):
            raise ValueError("its checksum does not match")
        return Storable._classes[body["kind"]]._from_state(body)
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        AttributeError,
        RecursionError,
    ) as error:
        reason = str(error) if isinstance(error, ValueError) else "a field is missing or malformed"
        raise ValueError(f"the saved fit was edited or is damaged: {reason}") from None


# Pickles name these, so their names must outlive this file's.
from_json.__module__ = _from_saved.__module__ = "fastcurve"


def refuse_newer(version: Any) -> None:
    if isinstance(version, int | float) and version > VERSION:
        raise ValueError(
            f"the saved fit has format version {version}, which is newer than this release reads "
            f"({VERSION}); upgrade fastcurve"
        )


def stored_array(state: State, name: str, size: int | None = None) -> Floats:
    """Return the stored list of numbers, checking its length if `size` is given."""
    values = np.array(state[name], dtype=np.float64)
    if values.ndim != 1:
        raise ValueError(f"{name} is not a list of numbers")
    if size is not None and len(values) != size:
        raise ValueError(f"{name} has {len(values)} entries instead of {size}")
    return values


def _strict(value: Any) -> Any:
    """Return `value` with NaN and infinity as text."""
    kind = type(value)
    if kind is dict:
        return {name: _strict(entry) for name, entry in value.items()}
    if kind is list or kind is tuple:
        finite = value and type(value[0]) is float and math.isfinite(sum(value))
        return value if finite else [_strict(entry) for entry in value]
    return str(value) if kind is float and not math.isfinite(value) else value


def _all_floats(value: Any) -> Any:
    """Return `value` with every number a float, and no negative zero."""
    kind = type(value)
    if kind is dict:
        return {name: _all_floats(entry) for name, entry in value.items()}
    if kind is list or kind is tuple:
        return [entry + 0.0 if type(entry) is float else _all_floats(entry) for entry in value]
    return value + 0.0 if kind is float or kind is int else value


def _checksum(body: State) -> str:
    """Return a CRC-32 of the content, whatever its layout, key order or spelling of numbers."""
    return f"{zlib.crc32(json.dumps(_all_floats(body), sort_keys=True).encode()):08x}"
