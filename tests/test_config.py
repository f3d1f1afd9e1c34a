import multiprocessing
import os
import threading
from pathlib import Path

import numpy as np
import pytest

import fastcurve as fc
from exact import make_data
from fresh_python import output_of, run_python

SETS = ["baseline", "avx2", "avx512"]
KERNEL_TESTS = [
    "test_polynomial_accuracy",
    "test_polynomial",
    "test_input",
    "test_median_spline",
    "test_calculus",
    "test_batch",
    "test_spline",
]


def instruction_set(cap):
    return output_of("import fastcurve; fastcurve.show_config()", FASTCURVE_SIMD=cap).split()[-1]


@pytest.mark.parametrize("cap", SETS)
def test_other_instruction_sets_pass_the_same_tests(cap):
    found = instruction_set(cap)
    assert SETS.index(found) <= SETS.index(cap)
    if found != cap:
        pytest.skip(f"this CPU lacks {cap}")
    if cap != instruction_set(os.environ.get("FASTCURVE_SIMD")):
        files = [str(Path(__file__).with_name(f"{name}.py")) for name in KERNEL_TESTS]
        run_python("-m", "pytest", "-qx", "-p", "no:cacheprovider", *files, FASTCURVE_SIMD=cap)


def test_unknown_instruction_set_is_refused():
    result = run_python("-c", "import fastcurve", check=False, FASTCURVE_SIMD="sse9")
    assert "FASTCURVE_SIMD must be baseline, avx2 or avx512, got 'sse9'" in result.stderr


@pytest.mark.parametrize("family", ["uniform", "lognormal", "outlier"])
def test_bits_do_not_depend_on_the_number_of_threads(set_threads, family):
    x, y, w = make_data(family, 1_100_003)
    results = set()
    for threads in (1, 2, 7):
        set_threads(threads)
        fits = (
            fc.fit_polynomial(x, y, 6, weights=w),
            fc.fit_median_spline(x, y),
            fc.fit_spline(x, y, knots=30),
        )
        results.add(tuple((fit.rss, fit(x).tobytes()) for fit in fits))
    assert len(results) == 1


@pytest.mark.parametrize(
    ("ours", "openmp", "expected"), [("5", "3", 5), (None, "3", 3), ("", "3,1", 3)]
)
def test_threads_default_to_the_environment(ours, openmp, expected):
    code = "import fastcurve; print(fastcurve.get_num_threads())"
    assert int(output_of(code, FASTCURVE_NUM_THREADS=ours, OMP_NUM_THREADS=openmp)) == expected


def test_zero_threads_are_refused():
    with pytest.raises(ValueError, match="threads must be between 1 and"):
        fc.set_num_threads(0)


def test_other_python_threads_run_during_a_fit():
    # With so long a switch interval, the worker gives up the GIL only where the fit releases it.
    output = output_of("""
        import sys, threading
        import numpy as np, fastcurve as fc
        x = np.random.default_rng(0).random(2_000_000)
        sys.setswitchinterval(1000)
        done = []
        worker = threading.Thread(target=lambda: done.append(fc.fit_polynomial(x, x, 60)))
        worker.start()
        print(len(done))
    """)
    assert output == "0"


@pytest.mark.parametrize(
    "call",
    [
        "fc.fit_polynomial(x, x, 30)",
        "fc.fit_median_spline(x, x)",
        "fit(x[:3000])",
        "fc.fit_spline((x[:20_000] * 1e6).astype('M8[s]'), x[:20_000])",
    ],
)
def test_a_daemon_thread_that_is_fitting_lets_python_exit(call):
    code = f"""
import sys, threading, time
import numpy as np, fastcurve as fc
x = np.random.default_rng(0).random(300_000)
fit = fc.fit_polynomial(x, x, 3)
def work():
    while True:
        {call}
class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.15)  # so that the threads ask for the GIL while Python is shutting down
sys.modules["slow"] = SlowToGo()
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    result = run_python("-c", code, check=False)
    assert (result.returncode, result.stderr) == (0, "")


def test_threads_fitting_at_once_get_their_own_answers():
    x = np.linspace(0, 1, 300_000)
    slopes = {}

    def fit(k):
        slopes[k] = fc.fit_polynomial(x, k * x, 1).coef[1]

    workers = [threading.Thread(target=fit, args=(k,)) for k in range(8)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert slopes == pytest.approx({k: k for k in range(8)})


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_fit():
    output = output_of("""
        import multiprocessing, warnings
        import numpy as np, fastcurve as fc
        warnings.simplefilter("ignore", DeprecationWarning)  # for BLAS's threads
        x = np.linspace(0, 1, 1_000_000)
        def slope(k):
            return round(float(fc.fit_polynomial(x, k * x, 1).coef[1]), 9)
        slope(1)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(slope, [2, 3]))
    """)
    assert output == "[2.0, 3.0]"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_helpers_wait_for_work_can_fit():
    output = output_of("""
        import os, warnings
        import numpy as np, fastcurve as fc
        warnings.simplefilter("ignore", DeprecationWarning)
        fc.set_num_threads(4)
        x = np.linspace(0, 1, 400_000)
        def is_right():
            return abs(fc.fit_polynomial(x, x, 3)(0.5) - 0.5) < 1e-12
        statuses = set()
        for _ in range(20):
            is_right()
            if os.fork() == 0:
                os._exit(0 if is_right() and is_right() else 1)
            statuses.add(os.wait()[1])
        print(statuses)
    """)
    assert output == "{0}"


def test_import_needs_only_numpy():
    output = output_of("""
        import sys, numpy
        before = set(sys.modules)
        import fastcurve
        added = {name.split(".")[0] for name in set(sys.modules) - before}
        print(added - sys.stdlib_module_names - {"numpy"})
    """)
    assert output == "{'fastcurve'}"
