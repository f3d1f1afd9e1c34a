"""Threads, and how the library was built."""

from . import _core
from ._input.options import whole_number

__version__ = _core.build_info()["version"]


def get_num_threads() -> int:
    """Return the most threads that one call may use.

    The default is ``FASTCURVE_NUM_THREADS``, else ``OMP_NUM_THREADS``, else the number of CPUs
    that this process may use, within a container's CPU quota.
    """
    return _core.num_threads()


def set_num_threads(n: int) -> None:
    """Set the most threads that one call may use. Results do not depend on it, to the last bit."""
    _core.set_num_threads(whole_number(n, "the number of threads", 1, 2**20))


def show_config() -> None:
    """Print the version, compiler, Eigen, threads and the instruction set in use.

    ``FASTCURVE_SIMD=baseline|avx2|avx512``, set before the import, caps the instruction set.
    """
    info = _core.build_info()
    print(f"fastcurve        {info['version']}")
    print(f"compiler         {info['compiler']}")
    print(f"Eigen            {info['eigen']}")
    print(f"threads          {get_num_threads()}")
    print(f"instruction set  {info['simd']}")
