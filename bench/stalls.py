"""Sums up the stalls that the service workload saw. A stall is its start and end, in microseconds."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from bench.timing import Run, Sample, launch

WINDOW_US = 10_000

# The positions of a sample's figures.
REQUESTS, COLLECTIONS, P99_US, WORST_US, UTILIZATION = range(5)


def least_utilization(stalls: Sequence[tuple[int, int]]) -> float:
    """The smallest share of a window that is free of stalls. The worst window starts with one."""
    starts = [start for start, _ in stalls]
    stalled_before = [0, *accumulate(end - start for start, end in stalls)]
    most_us = 0
    for first, start in enumerate(starts):
        after = bisect_left(starts, start + WINDOW_US)
        overhang_us = max(stalls[after - 1][1] - start - WINDOW_US, 0)
        most_us = max(most_us, stalled_before[after] - stalled_before[first] - overhang_us)
    return 1 - most_us / WINDOW_US


def watch_service(run: Run) -> Sample:
    sample, output = launch(run)
    summary, *lines = output.splitlines()
    stalls = [(int(start), int(end)) for start, end in map(str.split, lines)]
    lengths = sorted(end - start for start, end in stalls) or [0]
    p99_us = lengths[len(lengths) * 99 // 100]
    figures = (*run.check_output(summary), p99_us, lengths[-1], least_utilization(stalls))
    return replace(sample, figures=figures)
