"""Redraws the manual's pictures: ``python docs/pictures.py``.

The figures that a page's examples open are, in order, the pictures that it shows.
"""

import doctest
import os
import re
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

DOCS = Path(__file__).resolve().parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
STYLE = {"figure.figsize": (7.5, 3.2), "figure.constrained_layout.use": True, "font.size": 9}
COLORS = 64  # a palette makes a file much smaller


def run_page(page: Path, folder: Path) -> None:
    """Check the page's examples, and write its pictures into `folder`."""
    text = page.read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, None, 0)
    plt.close("all")
    with plt.rc_context(STYLE):
        if doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed:
            raise ValueError(f"an example in {page.name} does not give what it shows")
        names = re.findall(r"!\[[^]]*]\((?:docs/)?pictures/([^)]+)\)", text)
        for name, number in zip(names, plt.get_fignums(), strict=True):
            plt.figure(number).savefig(folder / name)
            with Image.open(folder / name) as picture:
                small = picture.convert("RGB").quantize(COLORS, Image.Quantize.MAXCOVERAGE)
            small.save(folder / name, optimize=True)
    plt.close("all")


if __name__ == "__main__":
    plt.switch_backend("Agg")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # some examples write files
        for page in [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]:
            run_page(page, DOCS / "pictures")
        os.chdir(DOCS)
