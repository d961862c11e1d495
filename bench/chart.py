"""Draws wall times as an SVG bar chart, with one group of bars for each workload."""

import statistics
from collections.abc import Sequence
from html import escape

from bench.results import Results
from bench.tables import number
from bench.workloads import Workload

WIDTH = 760
NAME_X = 12
BARS_X = 320
LONGEST_BAR = 370
ROW_HEIGHT = 17
GROUP_GAP = 14
TITLE_HEIGHT = 44

# Blue against grey can be told apart with any kind of colour vision.
OURS_COLOUR = "#1665c1"
OTHERS_COLOUR = "#a3abb5"


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def group(results: Results, workload: Workload, top: int) -> list[str]:
    times = {variant: results.series(workload, variant) for variant in results[workload]}
    scale = LONGEST_BAR / max(map(max, times.values()))
    shapes = [text(NAME_X, top + 12, str(workload), 'font-weight="bold"')]
    for row, (variant, series) in enumerate(times.items()):
        y = top + row * ROW_HEIGHT
        middle = statistics.median(series)
        start, end = (BARS_X + bound(series) * scale for bound in (min, max))
        colour = OURS_COLOUR if variant.label.startswith("ours") else OTHERS_COLOUR
        shapes += [
            text(BARS_X - 8, y + 12, variant.label, 'text-anchor="end"'),
            f'<path d="M{BARS_X} {y + 8}h{middle * scale:.1f}" stroke="{colour}" stroke-width="13"/>',
            f'<path d="M{start:.1f} {y + 8}H{end:.1f}" stroke="#1f2328"/>',
            text(end + 6, y + 12, f"{number(middle)} s"),
        ]
    return shapes


def wall_time_chart(results: Results, workloads: Sequence[Workload]) -> str:
    title = "Wall time: shorter is faster. Each workload has its own scale; lines span the rounds."
    shapes = [text(NAME_X, 24, title)]
    top = TITLE_HEIGHT
    for workload in workloads:
        shapes += group(results, workload, top)
        top += len(results[workload]) * ROW_HEIGHT + GROUP_GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}"'
            f' viewBox="0 0 {WIDTH} {top}" font-family="sans-serif" font-size="12" fill="#1f2328">',
            f'<rect width="{WIDTH}" height="{top}" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
