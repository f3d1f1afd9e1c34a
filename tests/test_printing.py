"""Equations, and tables at the prompt and in a notebook."""

import copy
import pickle
import re

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from numpy.testing import assert_allclose

import fastcurve as fc
from exact import make_data
from fastcurve._output.text import table
from kinds import rising_data

X = np.arange(11.0)


def as_python(equation):
    text = equation.removeprefix("y = ").replace("−", "-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", text)
    text = text.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
    return re.sub(r"(?<=[\d)]) (?=[x(\d])", " * ", text)


@pytest.mark.parametrize(
    ("x", "y", "degree", "expected"),
    [
        (X, 1.2 + 0.35 * X - 0.01 * X**2, 2, "y = 1.2 + 0.35 x − 0.01 x²"),
        (X, -X / 3, 3, "y = −0.3333 x"),
        (X, 0 * X, 1, "y = 0"),
        (X, 0 * X + np.pi, 2, "y = 3.142"),
        (X + 1.7e9, (X - 5) ** 2 / 7, 2, "y = 0.1429 (x − 1700000005)²"),
        (X, 1e6 + 1 / 3 + X / 3, 1, "y = 1000000.333 + 0.3333 x"),
    ],
)
def test_an_equation_is_as_plain_as_holds_the_curve(x, y, degree, expected):
    assert fc.fit_polynomial(x, y, degree).equation() == expected


@pytest.mark.parametrize("family", ["uniform", "years", "epoch", "tiny", "outlier"])
@pytest.mark.parametrize("degree", [0, 1, 3, 9, 25])
def test_equations_give_the_curve(family, degree):
    x, y, _ = make_data(family, 100)
    fit = fc.fit_polynomial(x, y, degree)
    values = fit(x)
    exact = eval(fit.equation(style="python"), {"x": x, "__builtins__": {}})
    assert_allclose(exact, values, rtol=0, atol=1e-12 * np.abs(values).max())
    for digits in (2, 4, 8):
        reach = 2 * 10.0 ** (1 - digits) * (np.ptp(values) or abs(values[0]))
        assert_allclose(eval(as_python(fit.equation(digits)), {"x": x}), values, rtol=0, atol=reach)


def test_an_equation_says_what_x_counts_for_dates():
    fit = fc.fit_polynomial(np.datetime64("2024-03-01") + np.arange(11), 2 * X + 1, 1)
    assert fit.equation() == "y = 1 + 2 x, x in days since 2024-03-01"


def test_a_summary_is_text_that_shows_as_tables(fitter):
    fit = fitter(*rising_data())
    summary = fit.summary()
    assert isinstance(summary, str)
    assert repr(summary) == summary == str(fit)
    assert "\n" not in repr(fit)
    assert f"<td>n</td><td>{fit.n}</td>" in fit._repr_html_()
    for other in (pickle.loads(pickle.dumps(summary)), copy.deepcopy(summary)):
        assert other._repr_html_() == fit._repr_html_()


def test_a_table_escapes_its_text_and_shows_the_ends_of_many_rows():
    shown = table({"<b>": ["a\nb\x1b", "<i>&", "x", "y", "z"]}, most_rows=4)
    assert shown.split() == ["<b>", r"a\nb\x1b", "<i>&", "...", "y", "z"]
    assert "<th>&lt;b&gt;</th>" in shown._repr_html_()
    assert "<td>&lt;i&gt;&amp;</td>" in shown._repr_html_()


def test_a_notebook_shows_tables_and_pictures(monkeypatch, tmp_path):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    for folder in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(folder, str(tmp_path))
    cells = [
        "import fastcurve as fc\nx, y = [0, 1, 2, 3], [1, 2, 4, 4]",
        "fit = fc.fit_polynomial(x, y, 1)",
        "fit",
        "fit.summary()",
        "fc.fit_polynomial_batch(x, y, 0, groups=['<script>', '<script>', 'b', 'b'])",
        "fc.plot.curve(fit, x, y);",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    fit, summary, batch, picture = (cell.outputs[-1].data for cell in notebook.cells[2:])
    assert fit == summary
    assert "<th>stderr</th>" in fit["text/html"]
    assert fit["text/plain"].startswith("PolynomialFit\ndegree")
    assert "&lt;script&gt;" in batch["text/html"]
    assert "<script>" not in batch["text/html"]
    assert "image/png" in picture
