from collections.abc import Callable

from .._input.arrays import Floats
from .._input.rows import Data

_Pair = tuple[float, float]

def block_medians(data: Data, blocks: Callable[[int], int], /) -> tuple[Floats, Floats, _Pair]: ...
