import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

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


def test_each_fit_has_its_own_colour_and_one_legend_entry():
    ax = fc.fit_polynomial(X, Y, 1).plot(X, Y, prediction=True)
    fc.fit_spline(X, -Y).plot(X, -Y, label="other", ls="--", lw=3, ax=ax)
    fc.fit_polynomial(X, Y, 2).plot(label="third", ax=ax)
    assert [to_rgb(line.get_color()) for line in ax.lines] == [to_rgb(f"C{k}") for k in "00112"]
    bands = [tuple(band.get_facecolor()[0, :3]) for band in ax.collections]
    assert bands == [to_rgb(f"C{k}") for k in "0012"]
    assert [text.get_text() for text in ax.get_legend().texts] == ["polynomial", "other", "third"]
    assert (ax.lines[3].get_linestyle(), ax.lines[3].get_linewidth()) == ("--", 3)


def test_a_forecast_has_the_prediction_band_and_the_equation():
    fit = fc.fit_polynomial([0, 1, 2, 3], [1, 2, 4, 4], 1)
    ax = fit.plot(within=(0, 20), prediction=True, equation=True, label="sales")
    assert_allclose(
        ax.collections[1].get_paths()[0].vertices.max(0), [20, fit.prediction_band(20)[1]]
    )
    assert ax.lines[0].get_label() == "sales, y = 1.1 + 1.1 x, r² = 0.8963"


def test_a_weighted_prediction_band_follows_the_points_weights():
    fit = fc.fit_polynomial(X, Y, 1, weights=(1 + X) ** -2)
    outline = fit.plot(X, Y, weights=(1 + X) ** -2, prediction=True).collections[1].get_paths()[0]
    x, y = outline.vertices.T
    assert np.abs(fit.prediction_band(x, weights=(1 + x) ** -2) - y).min(axis=0).max() < 1e-9


def test_a_slope_is_drawn_with_its_band_and_no_line_across_a_jump():
    ax = fc.fit_segments(X, np.abs(X - 5) + Y / 100, breakpoints=[5]).derivative().plot()
    x, y = ax.lines[0].get_data()
    assert x[np.isnan(y)].tolist() == [5]
    assert np.nanmax(np.abs(np.diff(y))) < 1e-9
    assert len(ax.collections[0].get_paths()) == 2


def test_the_curve_is_smooth_on_a_log_axis_and_reaches_a_narrow_peak():
    x = np.geomspace(1e-4, 1e3, 30)
    drawn = fc.fit_spline(x, np.log(x)).plot().lines[0].get_xdata()
    assert np.diff(np.log10(drawn)).max() < 0.01
    spike = fc.fit_median_spline([0, 5, 5.0001, 5.0002, 17], [0, 0, 9, 0, 0], 5)
    assert np.nanmax(spike.plot().lines[0].get_ydata()) == pytest.approx(9)


@pytest.mark.parametrize("step", ["m", "h", "D", "W"])
def test_date_labels_do_not_overlap(step):
    days = np.datetime64("2024-01-01") + (9 * X).astype(f"m8[{step}]")
    ax = fc.fit_polynomial(days, Y, 1).plot(days, Y)
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_many_points_are_all_drawn_and_a_name_is_not_tex():
    x = pd.Series(np.linspace(0, 1, 60_000), name=r"$\cost in $")
    ax = fc.fit_polynomial(x, x, 1).plot(x, x)
    ax.figure.canvas.draw()
    assert len(ax.lines[0].get_xdata()) == 60_000
    assert ax.get_legend().get_window_extent().x1 < ax.bbox.x0 + ax.bbox.width / 2


def test_residuals_of_a_weighted_fit_are_standardised():
    sigma = 1 + X
    for given, unit in (({"sigma": sigma}, False), ({"weights": sigma**-2}, True)):
        fit = fc.fit_polynomial(X, Y, 1, **given)
        expected = (Y - fit(X)) / sigma / (fit.residual_std if unit else 1)
        assert_allclose(plot.residuals(fit, X, Y, **given).lines[-1].get_ydata(), expected)
    assert plot.residuals(fit, X, Y).get_ylabel() == "residual (weights not given)"


def test_diagnostics_show_spread_correlation_and_quantiles_in_order_of_x():
    rng = np.random.default_rng(0)
    x = rng.permutation(400).astype(float)
    y = (-1) ** x * np.where(x < 200, 1, 3)
    _, spread, correlation, quantiles = plot.diagnostics(fc.fit_polynomial(x, y, 0), x, y).axes
    assert_allclose(spread.lines[0].get_ydata().astype(float), np.repeat([1, 3], 5))
    assert_allclose([bar.get_height() for bar in correlation.patches[:2]], [-1, 1], atol=0.02)
    assert_allclose(quantiles.lines[0].get_data(), [norm.ppf((np.sort(x) + 0.5) / 400), np.sort(y)])


def test_missing_matplotlib_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import fastcurve.plot"
    assert "fastcurve[plot]" in run_python("-c", code, check=False).stderr


def test_demo_writes_both_pictures_and_reports(tmp_path):
    output = run_python("-m", "fastcurve.demo", "--out", str(tmp_path / "new")).stdout
    for name in ("polynomial.png", "median_spline.png"):
        assert plt.imread(tmp_path / "new" / name).std() > 0
    for words in ("PolynomialFit(degree=3", "MedianSplineFit(", "instruction set", "numpy.polyfit"):
        assert words in output
