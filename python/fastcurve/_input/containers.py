"""The one way from a user's object to an array.

`numpy.asarray` alone would drop masks and units, round integers that share a column with a null,
and wrap dates of mixed resolution. So each kind of container is first asked for what it holds.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray

from .. import _core
from .aliases import Array, Mask
from .shuffles import shuffles
from .units import without_unit

# The values; which are masked; which are null, if the values' type has no NaN, NaT or None.
Contents = tuple[Array, Mask | None, Mask | None]
Reader = Callable[[Any, str], Contents]

_INTEGERS = {int, bool, np.bool_, *(np.dtype(code).type for code in np.typecodes["AllInteger"])}
_FLOATS = {float, *(np.dtype(code).type for code in np.typecodes["Float"])}
_NUMBERS = _INTEGERS | _FLOATS | {complex}
_TEXT = {str, np.str_}
_BYTES = {bytes, np.bytes_}
_ORDINARY = _NUMBERS | _TEXT | _BYTES | {type(None), np.datetime64, np.timedelta64}
_MASKED = type(np.ma.masked)
_EXACT = 2**53  # float64 holds every smaller integer


def read(values: Any, name: str) -> Contents:
    """Return what `values` holds, in its shape. A mask of no entries is None."""
    return _reader(values.__class__)(values, name)


def is_null(value: object) -> bool:
    """Whether an entry of an object array is None or one of pandas' missing values."""
    return value is None or type(value).__name__ in ("NAType", "NaTType")


@lru_cache
def _reader(kind: type) -> Reader:
    # By name, so that no library is imported for the sake of a test that fails.
    for base in kind.__mro__:
        if reader := _READERS.get(f"{base.__module__.partition('.')[0]}.{base.__name__}"):
            return reader
    return _from_other


def _from_other(values: Any, name: str) -> Contents:
    if (bare := without_unit(values, name)) is not values:
        return read(bare, name)
    try:
        array = np.asanyarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not a regular array: {error}") from None
    return _from_array(array, name)


def _from_array(array: Array, name: str) -> Contents:
    mask = None
    if type(array) is not ndarray:
        if type(array) is not np.ma.MaskedArray:
            without_unit(array, name)
        elif array.baseclass is not ndarray:
            without_unit(array.data, name)
        mask, array = _if_any(np.ma.getmask(array)), np.asarray(array)
    return _from_objects(array, name, mask) if array.dtype.kind == "O" else (array, mask, None)


def _from_objects(array: Array, name: str, mask: Mask | None = None) -> Contents:
    """Take masked entries out of an object array, and give integers a type of their own."""
    entries = array.ravel().tolist()
    kinds = set(map(type, entries))
    for kind in kinds - _ORDINARY:
        without_unit(next(value for value in entries if type(value) is kind), name)
    if _MASKED in kinds:
        hidden = np.reshape([value is np.ma.masked for value in entries], array.shape)
        array = np.where(hidden, np.array(None), array)
        return _from_objects(array, name, hidden if mask is None else mask | hidden)
    if kinds & _INTEGERS:
        nulls = np.array([is_null(v) or (type(v) in _FLOATS and v != v) for v in entries])
        known = array.ravel()[~nulls].tolist()
        if set(map(type, known)) <= _INTEGERS and (typed := np.array(known)).dtype.kind in "iub":
            integers = np.zeros(array.size, typed.dtype)
            integers[~nulls] = typed
            return integers.reshape(array.shape), mask, _if_any(nulls.reshape(array.shape))
    return array, mask, None


def _from_sequence(items: Any, name: str) -> Contents:
    if (plain := _core.read_plain_items(items)) is not None:
        return plain, None, None
    items = list(items)
    kinds = _core.leaf_types(items)
    if kinds is None:
        raise ValueError(f"{name} is not a regular array: it is nested too deeply")
    if kinds <= _NUMBERS or kinds <= _TEXT or kinds <= _BYTES:
        try:
            array = np.asarray(items)
        except ValueError as error:
            raise ValueError(f"{name} is not a regular array: {error}") from None
        if array.dtype.kind != "f" or kinds.isdisjoint(_INTEGERS) or _is_exact(array):
            return array, None, None
    if any(map(_is_container, set(map(type, items)))):
        return _stacked([read(item, name) for item in items], name)
    return _from_objects(np.fromiter(items, object, len(items)), name)


def _is_container(kind: Any) -> bool:
    if hasattr(kind, "__array__"):
        return kind is not _MASKED and not issubclass(kind, np.generic)
    return kind is range or _reader(kind) is not _from_other


def _is_exact(array: Array) -> bool:
    """Whether numbers are so small that integers among them survive as float64."""
    return not (np.abs(array, dtype=np.float64) >= _EXACT).any()


def _stacked(parts: Sequence[Contents], name: str) -> Contents:
    """Join equal shapes along a new first axis."""
    arrays = [part[0] for part in parts]
    if len(shapes := {array.shape for array in arrays}) > 1:
        raise ValueError(f"{name} is not a regular array: its parts have shapes {sorted(shapes)}")
    masks = _stacked_flags([part[1] for part in parts], arrays)
    nulls = _stacked_flags([part[2] for part in parts], arrays)
    dtypes = {array.dtype for array in arrays}
    if len(dtypes) <= 1 or all(
        array.dtype.kind == "f" or (array.dtype.kind in "iub" and _is_exact(array))
        for array in arrays
    ):
        return np.array(arrays), masks, nulls
    objects = np.array([np.fromiter(array.flat, object, array.size) for array in arrays])
    objects = objects.reshape(len(arrays), *arrays[0].shape)
    if nulls is not None:
        objects[nulls] = None
    return _from_objects(objects, name, masks)


def _stacked_flags(flags: list[Mask | None], arrays: list[Array]) -> Mask | None:
    if all(part is None for part in flags):
        return None
    none = np.zeros(arrays[0].shape, bool)
    return np.array([none if part is None else part for part in flags])


def _from_columns(columns: Sequence[Any], name: str) -> Contents:
    parts = [read(column, name) for column in columns]
    if len(parts) == 1:
        return rearranged(parts[0], lambda part: part[:, None])
    return rearranged(_stacked(parts, name), np.transpose)


def rearranged(contents: Contents, move: Callable[[Array], Array]) -> Contents:
    """Return the values and their flags, each moved alike."""
    array, mask, nulls = contents
    return move(array), None if mask is None else move(mask), None if nulls is None else move(nulls)


def _if_any(flags: Any) -> Mask | None:
    return flags if np.count_nonzero(flags) else None


def _from_pandas(values: Any, name: str) -> Contents:
    if isinstance(dtype := values.dtype, np.dtype):
        array = values.values  # far quicker than NumPy's probing
        if type(array) is ndarray and not dtype.hasobject:
            return array, None, None
        return _from_array(array, name)
    return _from_pandas_array(values.array, name)


def _from_pandas_array(array: Any, name: str) -> Contents:
    dtype = array.dtype
    if hasattr(dtype, "tz"):
        return array.to_numpy(f"datetime64[{dtype.unit}]"), None, None
    without_unit(array, name)
    if hasattr(dtype, "pyarrow_dtype"):
        return read(array.__arrow_array__(), name)
    if hasattr(dtype, "categories") and dtype.categories.dtype.kind in "iub":
        nulls = array.codes < 0
        if not nulls.all():
            return np.asarray(dtype.categories)[array.codes], None, _if_any(nulls)
    if hasattr(dtype, "freq"):
        return read(array.to_timestamp(how="start"), name)
    if dtype.kind in "iub" and hasattr(dtype, "numpy_dtype"):
        return array.to_numpy(dtype.numpy_dtype, na_value=0), None, _if_any(array.isna())
    return _from_array(np.asarray(array), name)


def _from_pandas_frame(frame: Any, name: str) -> Contents:
    dtypes = set(frame.dtypes.values) if frame.shape[1] != 1 else {None}
    if len(dtypes) <= 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return _from_array(frame.to_numpy(), name)
    return _from_columns([column for _, column in frame.items()], name)


def _from_polars(series: Any, name: str) -> Contents:
    dtype = series.dtype
    if dtype.is_integer():
        if type(dtype).__name__.endswith("128"):  # NumPy has no such type
            return read(series.to_list(), name)
        if series.null_count():
            return series.fill_null(0).to_numpy(), None, series.is_null().to_numpy()
    return _from_array(series.to_numpy() if dtype.is_numeric() else np.asarray(series), name)


def _from_polars_frame(frame: Any, name: str) -> Contents:
    if frame.width != 1 and all(dtype.is_float() for dtype in frame.dtypes):
        return frame.to_numpy(), None, None
    return _from_columns(frame.get_columns(), name)


def _from_arrow(values: Any, name: str) -> Contents:
    from pyarrow import types

    if types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if values.null_count and types.is_integer(values.type):
        return np.asarray(values.fill_null(0)), None, np.asarray(values.is_null())
    return _from_array(np.asarray(values), name)


def _from_dask(values: Any, name: str) -> Contents:
    # Each argument is computed alone, so only a fixed order pairs its rows with another's.
    if shuffles(values) or (hasattr(values, "expr") and shuffles(values.optimize())):
        raise ValueError(
            f"{name} comes from a Dask shuffle, merge or sort, so its rows have no fixed order; "
            'put the columns into one frame and compute it once: frame[["x", "y"]].compute()'
        )
    return read(values.compute(), name)


_READERS: dict[str, Reader] = {
    "numpy.ndarray": _from_array,
    **dict.fromkeys(["builtins.list", "builtins.tuple", "collections.deque"], _from_sequence),
    **dict.fromkeys(["pandas.Series", "pandas.Index"], _from_pandas),
    "pandas.ExtensionArray": _from_pandas_array,
    "pandas.DataFrame": _from_pandas_frame,
    "polars.Series": _from_polars,
    "polars.DataFrame": _from_polars_frame,
    **dict.fromkeys(["pyarrow.Array", "pyarrow.ChunkedArray"], _from_arrow),
    **dict.fromkeys(
        ["pyarrow.Table", "pyarrow.RecordBatch"],
        lambda table, name: _from_columns(table.columns, name),
    ),
    "pyarrow.Scalar": lambda scalar, name: read(scalar.as_py(), name),
    "xarray.DataArray": lambda array, name: read(array.variable, name),
    "xarray.Variable": lambda variable, name: read(variable.data, name),
    # An index's `data` may hold a date with a time zone as a bare integer.
    "xarray.IndexVariable": lambda variable, name: read(variable.to_index(), name),
    **dict.fromkeys(["dask.Array", "dask.FrameBase", "dask_expr.FrameBase"], _from_dask),
}
