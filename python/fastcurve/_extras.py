"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Make a failed import inside the block name the extra that installs the package."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{error}; this needs the '{extra}' extra: install fastcurve[{extra}]",
            name=error.name,
        ) from error
