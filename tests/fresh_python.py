"""Runs code in a new interpreter, for what is fixed at import or belongs to a whole process."""

import os
import subprocess
import sys
import textwrap


def run_python(*arguments, check=True, **environment):
    """A value of None removes that variable from the environment."""
    merged = {
        name: value for name, value in {**os.environ, **environment}.items() if value is not None
    }
    result = subprocess.run(
        [sys.executable, *arguments], env=merged, capture_output=True, text=True, timeout=600
    )
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def output_of(code, **environment):
    result = run_python("-c", textwrap.dedent(code), **environment)
    assert result.stderr == ""
    return result.stdout.strip()
