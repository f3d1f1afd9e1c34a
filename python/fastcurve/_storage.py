"""The saved form: strict JSON with a format version and a checksum. docs/saving.md describes it."""

import json
import math
import zlib
from typing import Any, ClassVar

import numpy as np

from ._arrays import Floats

VERSION = 1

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
        """Return numbers, text, None, arrays, and lists and dicts of these."""
        raise NotImplementedError

    @classmethod
    def _from_state(cls, state: State) -> "Storable":
        """Rebuild from a state, which may be anything: check every size."""
        raise NotImplementedError

    def to_json(self) -> str:
        """Return strict JSON from which `fastcurve.from_json` rebuilds this object."""
        body = {"format": "fastcurve", "version": VERSION, "kind": self._kind, **self._state()}
        body = _plain(body)
        return json.dumps({**body, "checksum": _checksum(body)}, separators=(",", ":"))

    def __reduce__(self) -> tuple[Any, ...]:
        return from_json, (self.to_json(),)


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
    version = body.get("version")
    refuse_newer(version)
    try:
        if body.pop("checksum", None) != _checksum(body) or version != VERSION:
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


from_json.__module__ = "fastcurve"  # pickles name it, so its name must outlive this file's


def refuse_newer(version: Any) -> None:
    if isinstance(version, int | float) and version > VERSION:
        raise ValueError(
            f"the saved fit has format version {version}, which is newer than this release reads "
            f"({VERSION}); upgrade fastcurve"
        )


def stored_array(state: State, name: str, size: int | None = None) -> Floats:
    """Return the stored list of numbers, flat, checking its length if `size` is given."""
    values = np.array([float(value) for value in state[name]], dtype=np.float64)
    if size is not None and len(values) != size:
        raise ValueError(f"{name} has {len(values)} entries instead of {size}")
    return values


def stored_fields(state: State) -> State:
    """Return the fields with their lists as arrays, as arguments for a constructor in the core."""
    return {
        name: stored_array(state, name) if isinstance(value, list) else value
        for name, value in state.items()
    }


def _plain(value: Any) -> Any:
    """Return `value` with arrays as flat lists, and NaN and infinity as text."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    return value


def _checksum(body: State) -> str:
    """Return a CRC-32 of the content, whatever its layout, key order or spelling of numbers."""
    content = json.loads(
        json.dumps(body), parse_int=float, parse_float=lambda text: float(text) + 0.0
    )
    return f"{zlib.crc32(json.dumps(content, sort_keys=True).encode()):08x}"
