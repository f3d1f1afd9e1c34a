"""The table and the plot of `everything.py`."""

from pathlib import Path

from matplotlib.figure import Figure

from harness import HEADER, Result


def table(results: list[Result]) -> str:
    return "\n".join([HEADER, *(result.row() for result in results)])


def write_table(sections: dict[str, str], path: Path) -> None:
    text = "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items())
    path.write_text(f"# Timings\n\n{text}\n", encoding="utf-8")


def write_plot(results: list[Result], target: float, path: Path) -> None:
    """Draw a row for each job, the worst on top, with a mark for each size."""
    rows: dict[str, int] = {}
    marks: dict[str, list[tuple[float, int]]] = {}
    for result in sorted(results, key=lambda result: result.ratio):
        job, _, size = result.name.rpartition(", n = ")
        marks.setdefault(size, []).append((result.ratio, rows.setdefault(job, len(rows))))
    figure = Figure(figsize=(9, 1.5 + 0.15 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for size in sorted(marks, key=float):
        axes.plot(*zip(*marks[size], strict=True), "o", markersize=4, label=f"n = {size}")
    axes.axvline(target, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="the fastest peer's time over ours", ylim=(len(rows), -1))
    axes.set_yticks(range(len(rows)), list(rows), fontsize=7)
    axes.tick_params(top=True, labeltop=True)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(path, dpi=110)
