"""Numbers as text, for reprs and summaries."""

from typing import Any

import numpy as np

_MOST_LISTED = 6


def brief(value: Any) -> str:
    """Return a value, or the ends of a long array, on one line."""
    if not isinstance(value, np.ndarray):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    if len(value) <= _MOST_LISTED:
        return f"[{', '.join(map(brief, value))}]"
    return f"[{', '.join(map(brief, value[:3]))}, ..., {brief(value[-1])}]"


def table(columns: dict[str, Any]) -> str:
    """Return equally long columns, aligned on the right under their names."""
    cells = [
        [name, *(f"{value:.10g}" if isinstance(value, float) else str(value) for value in values)]
        for name, values in columns.items()
    ]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in cells]
    return "\n".join("  ".join(row) for row in zip(*padded, strict=True))
