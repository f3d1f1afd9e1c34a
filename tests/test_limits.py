"""The edges of memory, size, threads and time."""

import os

import numpy as np
import pytest

import fastcurve as fc
from fresh_python import output_of
from kinds import FUZZ_CALLS

LIMITED = """
    import resource, numpy as np, fastcurve as fc
    def limit_memory(extra):
        with open("/proc/self/statm") as statm:
            size = int(statm.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + extra, resource.RLIM_INFINITY))
"""
needs_memory_limit = pytest.mark.skipif(
    not os.path.exists("/proc/self/statm") or "LD_PRELOAD" in os.environ,
    reason="needs Linux, and no sanitizer",
)


@needs_memory_limit
def test_sizes_beyond_the_limits_are_refused_before_any_allocation():
    assert (
        output_of(
            LIMITED
            + """
    x = np.arange(50.0)
    limit_memory(50 << 20)
    for call in (lambda: fc.fit_polynomial(x, x, 10**9), lambda: fc.fit_segments(x, x, 10**9),
                 lambda: fc.fit_spline(x, x, knots=10**9), lambda: fc.CurveFitting(101),
                 lambda: fc.fit_segments(x, x, 10**9, degree=0),
                 lambda: fc.fit_spline(x, x, knots=10**9, period=7),
                 lambda: fc.fit_spline(x, x, period=7).solve(0, within=(0, 1e12)),
                 lambda: fc.fit_model(x, x, "a*x" + "+x" * 10**6),
                 lambda: fc.fit_model(x, x, "+".join(f"p{i}*x" for i in range(51)))):
        try:
            call()
        except ValueError:
            print("refused")
    """
        ).split()
        == ["refused"] * 9
    )


@needs_memory_limit
def test_running_out_of_memory_is_a_memory_error():
    assert (
        output_of(
            LIMITED
            + """
    x = np.broadcast_to(1.0, 40_000_000)
    limit_memory(200 << 20)
    try:
        fc.fit_polynomial(x, x, 0, robust=True)
    except MemoryError:
        print("MemoryError")
    """
        )
        == "MemoryError"
    )


@needs_memory_limit
def test_a_thread_that_cannot_start_is_no_error():
    assert (
        output_of(
            LIMITED
            + """
    x = np.linspace(0, 1, 1_000_000)
    fc.set_num_threads(8)
    limit_memory(1 << 20)  # less than a thread's stack
    print(round(fc.fit_polynomial(x, x, 3)(0.5), 9))
    """
        )
        == "0.5"
    )


def test_more_points_than_an_int32_counts():
    n = 2**31 + 5
    fit = fc.fit_polynomial(np.broadcast_to(2.0, n), np.broadcast_to(0.1, n), 0)
    assert (fit.n, fit.coef.tolist(), fit.rss) == (n, [0.1], 0)


def test_ctrl_c_stops_a_long_fit():
    # Uninterrupted, this would outlast the test's time limit.
    assert (
        output_of("""
    import _thread, threading, numpy as np, fastcurve as fc
    x = np.broadcast_to(1.0, 10**14)
    threading.Timer(0.2, _thread.interrupt_main).start()
    try:
        fc.fit_polynomial(x, x, 0)
    except KeyboardInterrupt:
        print("stopped")
    """)
        == "stopped"
    )


def test_one_stream_fed_by_two_threads_loses_nothing():
    assert (
        output_of("""
    from concurrent.futures import ThreadPoolExecutor
    import numpy as np, fastcurve as fc
    x, fitting = np.linspace(0, 1, 5000), fc.CurveFitting(1)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda k: fitting.add(x + k, 2 * (x + k)), range(400)))
        fit = fitting.solve()
        bands = {band[0].tobytes() for band in pool.map(fit.confidence_band, [x] * 8)}
    print(fit.n, round(fit.coef[1], 9), len(bands))
    """)
        == "2000000 2.0 1"
    )


@needs_memory_limit
def test_calls_and_refusals_leak_nothing():
    growth = output_of(f"""
    import pickle, resource, numpy as np, fastcurve as fc
    x = np.arange(12.0)
    y, days = np.sin(x), np.arange(12).astype("M8[D]")
    def one_round():
        for fit in (fc.fit_polynomial(days, y, 2), fc.fit_spline(x, y, knots=2, smoothing=0),
                    fc.fit_segments(x, y, breakpoints=[5]), fc.fit_median_spline(list(x), y),
                    fc.fit_polynomial_batch(x, y[:, None], 1)[0],
                    fc.fit_spline(x, y, knots=3, smoothing=1, period=5, bounds=(0, None)),
                    fc.fit_model(x, y, "a + b * x", start=[0, 0])):
            at = np.array(fit.domain)
            fit(at), fit.solve(0), fit.derivative(), pickle.loads(pickle.dumps(fit))
            try:
                fit.inverse(100)
            except ValueError:
                pass
    def resident_after(rounds):
        for _ in range(rounds):
            one_round()
        with open("/proc/self/statm") as statm:
            return int(statm.read().split()[1]) * resource.getpagesize()
    # A leak shows in every stretch; a table that Python enlarges, only in some.
    print(np.diff([resident_after({3 * FUZZ_CALLS}) for _ in range(6)]).min())
    """)
    assert int(growth) < 10_000
