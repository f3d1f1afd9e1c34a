from typing import Any

from .._input.rows import Data

class Model:
    def fit(self, data: Data, /) -> Any: ...
