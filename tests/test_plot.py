import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastcurve as fc
from fastcurve import plot
from fresh_python import run_python

X = np.arange(12.0)
Y = np.array([0, 9, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11.0])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_curve_draws_the_points_and_the_fit_on_the_given_axes():
    _, given = plt.subplots()
    ax = plot.curve(fc.fit_polynomial(X, Y, 1), X, Y, ax=given)
    points, line = ax.lines
    assert ax is given
    assert_array_equal(points.get_data(), (X, Y))
    assert_allclose(line.get_ydata(), np.polyval(np.polyfit(X, Y, 1), line.get_xdata()))


def test_curve_shows_the_confidence_band_of_a_least_squares_fit():
    fit = fc.fit_polynomial(X, Y, 1)
    (band,) = plot.curve(fit, level=0.8).collections
    heights = band.get_paths()[0].vertices[:, 1]
    assert_allclose(heights.min(), fit.confidence_band(0, 0.8)[0])
    assert_allclose(heights.max(), fit.confidence_band(11, 0.8)[1])
    assert not plot.curve(fit, level=None).collections
    assert not plot.curve(fc.fit_median_spline(X, Y)).collections


@pytest.mark.parametrize("draw", [plot.curve, plot.residuals])
def test_outliers_of_a_robust_fit_are_marked(draw):
    ax = draw(fc.fit_polynomial(X, Y, 1, robust=True, sigma=2), X, Y, sigma=2)
    (marks,) = (line for line in ax.lines if line.get_label() == "outliers")
    assert marks.get_xdata().tolist() == [1, 8]


def test_dates_are_drawn_as_dates(fitter):
    days = np.datetime64("2024-01-01") + np.arange(12).astype("m8[D]")
    ax = plot.curve(fitter(days, Y), days, Y)
    ax.figure.canvas.draw()
    assert_array_equal(np.sort(np.concatenate([line.get_xdata() for line in ax.lines[:-1]])), days)
    assert ax.lines[-1].get_xdata()[-1] == days[-1]


def test_the_band_has_the_curves_color_and_is_not_hidden_by_the_points():
    ax = plot.curve(fc.fit_polynomial(X, Y, 1), X, Y, color="blue")
    (points, line), (band,) = ax.lines, ax.collections
    assert line.get_color() == "blue"
    assert band.get_facecolor()[0, :3].tolist() == [0, 0, 1]
    assert band.get_zorder() > points.get_zorder()


def test_axes_are_named_after_series_and_give_the_unit_of_durations():
    age, mass = pd.Series(X.astype("m8[s]"), name="age"), pd.Series(Y, name="mass")
    ax = plot.curve(fc.fit_polynomial(age, mass, 1, time_unit=np.timedelta64(2, "s")), age, mass)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("age, in units of 2 seconds", "mass")
    assert_allclose(ax.lines[0].get_xdata(), X / 2)


@pytest.mark.parametrize("draw", [plot.curve, plot.residuals, plot.segment_errors])
def test_the_fit_must_come_first(draw):
    with pytest.raises(TypeError, match=r"fit must be a .*, got ndarray"):
        draw(X, Y, fc.fit_median_spline(X, Y))


def test_residuals_are_drawn_against_x():
    ax = plot.residuals(fc.fit_polynomial(X, Y, 0), X, Y)
    assert_allclose(ax.lines[-1].get_data(), (X, Y - Y.mean()))


def test_segment_errors_draws_bars_or_the_points_of_one_segment():
    fit = fc.fit_median_spline(X, X, 3)  # the line y = x, with a breakpoint at 5.5
    assert [bar.get_height() for bar in plot.segment_errors(fit, X, Y).patches] == [8, 8]
    points = plot.segment_errors(fit, X, Y, segment=1).lines[-1]
    assert_allclose(points.get_data(), (X[6:], [0, 0, 8, 0, 0, 0]))
    with pytest.raises(ValueError, match="segment must be between 0 and 1, got 2"):
        plot.segment_errors(fit, X, Y, segment=2)
    with pytest.raises(TypeError, match="piecewise-linear"):
        plot.segment_errors(fc.fit_polynomial(X, Y, 1), X, Y)


def test_missing_matplotlib_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import fastcurve.plot"
    assert "fastcurve[plot]" in run_python("-c", code, check=False).stderr


def test_demo_writes_both_pictures_and_reports(tmp_path):
    output = run_python("-m", "fastcurve.demo", "--out", str(tmp_path / "new")).stdout
    for name in ("polynomial.png", "median_spline.png"):
        assert plt.imread(tmp_path / "new" / name).std() > 0
    for words in ("PolynomialFit(degree=3", "MedianSplineFit(", "instruction set", "numpy.polyfit"):
        assert words in output
