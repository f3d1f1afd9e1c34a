"""Every example in the docstrings and the manual runs and gives what it shows."""

import doctest
import importlib
import pkgutil
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import fastcurve

ROOT = Path(__file__).resolve().parent.parent
MODULES = ["fastcurve"] + [
    module.name for module in pkgutil.walk_packages(fastcurve.__path__, "fastcurve.")
]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCRIPT = runpy.run_path(str(ROOT / "docs/pictures.py"))
MOST_PICTURE_BYTES = 40_000  # every redrawn picture stays in the repository's history

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return path.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", read(page), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"^```.*?^```$", "", read(page), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Yield the file and the heading, which may be empty, of each link within the project."""
    for target in re.findall(r"]\((?!https?:)([^)]+)\)", re.sub("`[^`]*`", "", prose(page))):
        file, _, heading = target.partition("#")
        yield (page.parent / file).resolve() if file else page, heading


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    results = doctest.testmod(importlib.import_module(name), optionflags=SCRIPT["FLAGS"])
    plt.close("all")
    assert results.failed == 0


@each_page
def test_python_examples_run_and_draw_the_pages_pictures(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SCRIPT["run_page"](page, tmp_path)
    shown = {file.name for file, _ in links(page) if file.suffix == ".png"}
    assert {file.name for file in tmp_path.glob("*.png")} == shown
    assert not blocks(page, "python"), "only pycon blocks run"


@each_page
def test_cpp_examples_are_quoted_from_the_programs_that_ci_runs(page):
    programs = [read(file).split("\n") for file in (ROOT / "cpp/examples").glob("*.*")]
    for block in blocks(page, "(?:cpp|cmake)"):
        quoted = [line.strip() for line in block.splitlines() if line]
        # `in` uses up the iterator, so the lines must come in the same order.
        remaining = [map(str.strip, program) for program in programs]
        assert any(all(line in rest for line in quoted) for rest in remaining), block


@each_page
def test_links_and_paths_resolve(page):
    for file, heading in links(page):
        assert file.exists()
        assert not heading or heading in anchors(file)
    for path in re.findall(r"`((?:benchmarks|cpp|docs|python|tests)/[\w/.]*)`", prose(page)):
        assert (ROOT / path).exists()


def test_the_readme_links_to_every_page():
    assert {file for file, _ in links(PAGES[0])} >= set(PAGES[1:])


def test_every_picture_is_shown_and_small():
    shown = {file for page in PAGES for file, _ in links(page)}
    for picture in (ROOT / "docs/pictures").iterdir():
        assert picture in shown
        assert picture.stat().st_size < MOST_PICTURE_BYTES
