"""Lays results out as Markdown tables."""

import math
import operator
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bench.comparison import Variant
from bench.results import Metric, Results, Series, cpu_s, peak_mib, wall_s
from bench.workloads import Workload

RELATIONS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Target:
    """Met if the median of `measured` stands in `relation` to `bound`."""

    description: str
    measured: Series
    relation: str
    bound: float

    def is_met(self) -> bool:
        return bool(RELATIONS[self.relation](statistics.median(self.measured), self.bound))


def number(value: float) -> str:
    """A whole number as it is, others to three significant digits, and never an exponent."""
    decimals = 0 if value == int(value) else 2 - math.floor(math.log10(abs(value)))
    return f"{value:,.{min(max(decimals, 0), 4)}f}"


def median(series: Series) -> str:
    return number(statistics.median(series)) if series else ""


def spread(series: Series) -> str:
    if len(series) < 2:
        return median(series)
    return f"{median(series)} ({number(min(series))} to {number(max(series))})"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Padded, so that it also reads well in a terminal. Empty if there are no rows."""
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * (w - 1) + ("-" if i < text_columns else ":") for i, w in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        padded = (
            cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i])
            for i, cell in enumerate(cells)
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def runs_of(results: Results, workloads: Iterable[Workload]) -> list[tuple[str, Workload, Variant]]:
    """Each variant that ran, with the workload's name on the first row only."""
    return [
        (f"`{workload}`" if index == 0 else "", workload, variant)
        for workload in workloads
        for index, variant in enumerate(results.get(workload, {}))
    ]


def cost_table(results: Results, workloads: Iterable[Workload], ours: Variant) -> str:
    metrics = (wall_s, cpu_s, peak_mib)
    rows = []
    for name, workload, variant in runs_of(results, workloads):
        costs = [median(results.series(workload, variant, metric)) for metric in metrics]
        ratios = [
            "" if variant == ours else spread(results.ratio(workload, variant, ours, metric))
            for metric in metrics
        ]
        rows.append([name, variant.label, *costs, *ratios])
    header = ["Workload", "On", "Wall s", "CPU s", "Peak MiB"]
    return table([*header, "Wall / ours", "CPU / ours", "Peak / ours"], rows, text_columns=2)


def figure_table(
    results: Results, workloads: Iterable[Workload], columns: Mapping[str, Metric]
) -> str:
    rows = [
        [name, variant.label]
        + [spread(results.series(workload, variant, metric)) for metric in columns.values()]
        for name, workload, variant in runs_of(results, workloads)
    ]
    return table(["Workload", "On", *columns], rows, text_columns=2)


def target_table(targets: Iterable[Target]) -> str:
    rows = [
        [
            target.description,
            f"{target.relation} {target.bound:g}",
            spread(target.measured),
            "yes" if target.is_met() else "**no**",
        ]
        for target in targets
        if target.measured
    ]
    return table(["Target", "Bound", "Measured", "Met"], rows)
