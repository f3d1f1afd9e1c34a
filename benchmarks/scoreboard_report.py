"""The scoreboard's tables. A cell is one curve, design, noise and size, over all its draws."""

from collections import Counter, defaultdict

import numpy as np

Results = dict[tuple, dict]  # by (kind, curve, design, noise, size, seed)

FIELDS = ("curve", "design", "noise", "size")
ERRORS = ("error", "slope", "curvature")
SHARES = ("band", "slope band", "stderr", "textbook", "right", "good marked", "swings", "failed")

LEGEND = """\
error, slope, curvature  root mean square miss of the truth at the data's x; geometric mean of cells
/other                   the same as a ratio to the other version; for error, also its worst curve
/rival                   error over that of the plain fit without outliers (robust kinds), the best
                         single smoothing (hindsight) or the best fixed basis (quantiles)
band, slope band         how much of the truth the 95% bands hold, on average along x
stderr                   how often t standard errors of the top coefficient reach the truth
new points               what the 95% prediction band holds, in its worst and best fifth of the rows
width                    of the band at the last x, over the ideal
textbook, right          how often the errors are the textbook's; the degree or count is right
good marked, swings      good points called outliers; fits beyond y's range by half of it"""


def geometric_mean(values) -> float:
    return float(np.exp(np.mean(np.log(np.maximum(list(values), 1e-300)))))


def cell_errors(results: Results, name: str) -> dict[tuple, float]:
    squares = defaultdict(list)
    for case, scores in results.items():
        if name in scores:
            squares[case[1:5]].append(max(scores[name], 1e-9) ** 2)  # below that is rounding
    return {cell: np.sqrt(np.mean(values)) for cell, values in squares.items()}


def ratios(ours: Results, name: str, theirs: Results, their_name: str) -> dict[tuple, float]:
    both = [case for case in ours if name in ours[case] and their_name in theirs.get(case, {})]
    above = cell_errors({case: ours[case] for case in both}, name)
    below = cell_errors({case: theirs[case] for case in both}, their_name)
    return {cell: above[cell] / below[cell] for cell in above}


def with_worst_curve(cells: dict[tuple, float]) -> str:
    curves = {
        curve: geometric_mean(value for cell, value in cells.items() if cell[0] == curve)
        for curve in {cell[0] for cell in cells}
    }
    worst = max(curves, key=curves.__getitem__)
    mean = f"{geometric_mean(cells.values()):.2f}"
    return mean if len(curves) == 1 else f"{mean} ({worst} {curves[worst]:.2f})"


def row(ours: Results, other: Results) -> dict[str, str]:
    def values(name: str) -> list[float]:
        return [scores[name] for scores in ours.values() if name in scores]

    text = {"fits": str(len(ours))}
    for name in ERRORS:
        if cells := ratios(ours, name, other, name):
            mean = f"{geometric_mean(cells.values()):.2f}"
            text[f"{name}/other"] = with_worst_curve(cells) if name == "error" else mean
        elif cells := cell_errors(ours, name):
            text[name] = f"{geometric_mean(cells.values()):.3g}"
    if cells := ratios(ours, "error", ours, "rival"):
        text["error/rival"] = with_worst_curve(cells)
    text |= {name: f"{np.mean(values(name)):.1%}" for name in SHARES if values(name)}
    if values("fifth 0"):
        fifths = [np.mean(values(f"fifth {k}")) for k in range(5)]
        text["new points"] = f"{min(fifths):.0%}-{max(fifths):.0%}"
    text |= {n: f"{geometric_mean(values(n)):.3g}" for n in ("width", "edf") if values(n)}
    return text


def print_table(rows: list[dict[str, str]]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))


def print_kind(kind: str, ours: Results, other: Results, by: list[str], worst: int) -> None:
    seconds = sum(scores.get("seconds", 0) for scores in ours.values())
    print(f"\n## {kind} ({seconds:.1f} s)")
    groups = defaultdict(dict)
    for case, scores in ours.items():
        groups[" ".join(str(case[1 + FIELDS.index(field)]) for field in by)][case] = scores
    if len(groups) > 1:
        groups["all"] = ours
    print_table([{" ".join(by): name, **row(group, other)} for name, group in groups.items()])
    for title, cells in {
        "error/other": ratios(ours, "error", other, "error"),
        "error/rival": ratios(ours, "error", ours, "rival"),
    }.items():
        for cell in sorted(cells, key=cells.__getitem__, reverse=True)[:worst]:
            print(f"worst {title}: {cells[cell]:.3g} at", *cell)
    reasons = Counter(scores["reason"] for scores in ours.values() if scores["failed"])
    for reason, count in reasons.most_common(worst):
        print(f"{count} failed: {reason}")


def print_real(ours: Results, other: Results) -> None:
    print("\n## cross-validated error on real data" + (", over the other's" if other else ""))
    rows = defaultdict(dict)
    for (kind, file), scores in ours.items():
        scale = other[kind, file].get("error", np.nan) if other else 1
        rows[kind][file] = f"{scores.get('error', np.nan) / scale:.4g}"
    print_table([{"kind": kind, **cells} for kind, cells in rows.items()])
