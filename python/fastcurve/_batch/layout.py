"""Where the series of a batch lay in the user's data."""

import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._input.arrays import Array, Floats, column
from .._output.storage import State
from .keys import Keys


@dataclass(slots=True)
class Layout:
    shape: tuple[int, ...]
    along: int = 0  # the axis of y along which a series ran; not negative
    keys: Keys | None = None

    @property
    def names(self) -> list[str]:
        if self.keys is not None:
            return list(self.keys.columns)
        return ["key"] if len(self.shape) < 2 else [f"key_{k}" for k in range(len(self.shape))]

    def labels(self, series: Array) -> dict[str, Array]:
        """Return the keys of these series, or else their indices."""
        if self.keys is not None:
            return {name: keys[series] for name, keys in self.keys.columns.items()}
        return dict(zip(self.names, np.unravel_index(series, self.shape or (1,)), strict=True))

    def find(self, position: int | tuple[int, ...]) -> int:
        whole = isinstance(position, tuple)
        shape = self.shape if whole else (math.prod(self.shape),)
        try:
            index = tuple(
                map(operator.index, position if isinstance(position, tuple) else [position])
            )
        except TypeError:
            raise TypeError(
                f"a batch is indexed by integer position, got {position!r}; get() takes a label"
            ) from None
        if len(index) != len(shape) or not all(
            -size <= i < size for i, size in zip(index, shape, strict=True)
        ):
            raise IndexError(f"there is no series {position} in a batch of shape {self.shape}")
        series = 0
        for i, size in zip(index, shape, strict=True):
            series = series * size + i % size
        return series

    def values(self, core: _core.Batch, x: Floats, groups: Any) -> Floats:
        """Return the curves at x, laid out as y was."""
        if self.keys is None:
            if groups is not None:
                raise TypeError("groups is for a batch that was fitted with groups")
            return self._on_grid(core, x)
        if groups is None:
            raise TypeError("this batch was fitted with groups, so it needs each row's: groups=")
        x, series = column(x, "x"), self.keys.find_rows(groups)
        if len(x) != len(series):
            raise ValueError(
                f"x and groups must have the same length, got {len(x)} and {len(series)}"
            )
        return core.evaluate_rows(series, x)

    def _on_grid(self, core: _core.Batch, x: Floats) -> Floats:
        if x.ndim == 0:
            return core.evaluate(x).reshape(self.shape)
        moved = np.moveaxis(x, self.along, -1) if x.ndim == len(self.shape) + 1 else None
        if moved is not None and all(
            size in (1, full) for size, full in zip(moved.shape, self.shape, strict=False)
        ):
            x = moved
        elif x.shape[1:] in ((), (1,)):
            x = x.reshape(-1)
        else:
            like_y = (*self.shape[: self.along], "n", *self.shape[self.along :])
            raise ValueError(
                f"x must be one-dimensional or have y's shape ({', '.join(map(str, like_y))}), "
                f"got shape {x.shape}"
            )
        shape = (*self.shape, x.shape[-1])
        if x.size == x.shape[-1]:
            values = core.evaluate(x)
        else:
            series = np.arange(math.prod(self.shape)).repeat(shape[-1])
            values = core.evaluate_rows(series, np.broadcast_to(x, shape))
        return np.moveaxis(values.reshape(shape), -1, self.along)

    def state(self) -> State:
        keys = None if self.keys is None else self.keys.state()
        return {"shape": list(self.shape), "along": self.along, "keys": keys}

    @classmethod
    def from_state(cls, state: State) -> "Layout":
        shape = np.broadcast_shapes(tuple(map(operator.index, state["shape"])))
        along = operator.index(state["along"])
        if not 0 <= along <= len(shape) or (state["keys"] is not None and len(shape) != 1):
            raise ValueError("its shape does not suit its axis or its keys")
        keys = None if state["keys"] is None else Keys.from_state(state["keys"], shape[0])
        return cls(shape, along, keys)
