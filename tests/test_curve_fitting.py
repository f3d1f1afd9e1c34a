import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastcurve as fc


@pytest.mark.parametrize("lam", [0.0, 0.01, 5.0])
def test_MAP_solves_the_textbook_equations(lam):
    rng = np.random.default_rng(0)
    x, t = rng.uniform(-1, 1, 25), rng.normal(size=25)
    A = np.array([[np.sum(x ** (i + j)) for j in range(4)] for i in range(4)])
    T = np.array([np.sum(x**i * t) for i in range(4)])
    w = np.linalg.solve(A + lam * np.eye(4), T)

    fitting = fc.CurveFitting(3)
    fitting.MAP(x[:9], -t[:9])  # forgotten by the next call
    fitting.MAP(x, t, lam=lam)
    assert_allclose(fitting.coef, w, rtol=1e-11)
    assert_allclose(fitting.y(x), np.polyval(w[::-1], x), atol=1e-12)
    assert fitting.y(0.0) == pytest.approx(w[0])


def test_there_is_no_answer_before_a_solve():
    with pytest.raises(RuntimeError, match="MAP"):
        fc.CurveFitting(2).y(0.5)
    with pytest.raises(RuntimeError, match="MAP"):
        _ = fc.CurveFitting(2).coef


def test_refused_data_leaves_the_earlier_fit():
    fitting = fc.CurveFitting(1)
    fitting.MAP([0, 1], [1, 3])
    with pytest.raises(ValueError, match=r"^t has a missing value .* index 1"):
        fitting.MAP([0, 1, 2], [1, np.nan, 2])
    assert fitting.y(2) == 5
