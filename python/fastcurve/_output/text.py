"""Numbers and tables as text, for the prompt and for notebooks."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np

_MOST_LISTED = 6
_NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'  # a notebook reads $...$ as TeX elsewhere


class Report(str):
    """Text that shows without quotes at the prompt, and as HTML in a notebook."""

    _html: str

    def __new__(cls, text: str, html: str = "") -> "Report":
        self = super().__new__(cls, text)
        self._html = html or f"<p {_NO_MATH}>{escape(text)}</p>"
        return self

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._html


class Summarised:
    """Prints, and shows in IPython and notebooks, as its `summary`. Its repr stays one line."""

    __slots__ = ()

    def summary(self) -> Report:
        raise NotImplementedError

    def __str__(self) -> str:
        return str(self.summary())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        summary = self.summary()
        return {"text/plain": str(summary), "text/html": summary._repr_html_()}

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def brief(value: Any, digits: int = 6) -> str:
    """Return a value, or the ends of a long array, on one line without control characters."""
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if not isinstance(value, np.ndarray):
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
    if len(value) <= _MOST_LISTED:
        return f"[{', '.join(map(brief, value))}]"
    return f"[{', '.join(map(brief, value[:3]))}, ..., {brief(value[-1])}]"


def table(columns: Mapping[Any, Any], digits: int = 10, most_rows: int = 60) -> Report:
    """Return equally long columns under their names. Of too many rows, the ends are shown."""

    def cells(values: Any) -> list[str]:
        if len(values) <= most_rows:
            return [brief(value, digits) for value in values]
        return [*cells(values[: most_rows // 2]), "...", *cells(values[-(most_rows // 2) :])]

    texts = [[brief(name), *cells(values)] for name, values in columns.items()]
    widths = [max(map(len, column)) for column in texts]
    rows = list(zip(*texts, strict=True))
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    head = "".join(_html_row("th", row) for row in rows[:1])
    body = "".join(_html_row("td", row) for row in rows[1:])
    html = f"<table {_NO_MATH}><thead>{head}</thead><tbody>{body}</tbody></table>"
    return Report("\n".join(lines), html)


def facts(title: str, values: Mapping[str, Any]) -> Report:
    """Return a title, and under it each name beside its value."""
    rows = [(brief(name), brief(value)) for name, value in values.items()]
    width = max(len(name) for name, _ in rows) + 2
    lines = [brief(title), *(name.ljust(width) + value for name, value in rows)]
    head = f'<tr><th colspan="2">{escape(lines[0])}</th></tr>'
    body = "".join(_html_row("td", row) for row in rows)
    html = f"<table {_NO_MATH}><thead>{head}</thead><tbody>{body}</tbody></table>"
    return Report("\n".join(lines), html)


def report(parts: Iterable[str]) -> Report:
    """Return tables and paragraphs of plain text, one after another."""
    shown = [part if isinstance(part, Report) else Report(part) for part in parts if part]
    return Report("\n\n".join(shown), "\n".join(part._html for part in shown))


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
