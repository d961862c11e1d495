"""Samples, and arithmetic on them. A series has one value a round; an empty one was not measured.

Ratios are taken within a round, so that a machine whose speed drifts moves both sides alike.
"""

import statistics
from collections.abc import Callable, Iterable

from bench.comparison import Variant
from bench.timing import Sample
from bench.workloads import Workload

Series = list[float]
Metric = Callable[[Sample], float]


def wall_s(sample: Sample) -> float:
    return sample.wall_s


def cpu_s(sample: Sample) -> float:
    return sample.cpu_s


def peak_mib(sample: Sample) -> float:
    return sample.peak_mib


def figure(index: int, scale: float = 1) -> Metric:
    return lambda sample: sample.figures[index] * scale


def by_round(combine: Callable[[tuple[float, ...]], float], series: Iterable[Series]) -> Series:
    return [combine(values) for values in zip(*series)]


def divide(above: Series, below: Series) -> Series:
    return by_round(lambda pair: pair[0] / pair[1], [above, below])


def geometric_mean(series: Iterable[Series]) -> Series:
    return by_round(statistics.geometric_mean, series)


def lowest(series: Iterable[Series]) -> Series:
    """The series with the lowest median; empty unless all were measured."""
    every = list(series)
    return min(every, key=statistics.median) if all(every) else []


def highest(series: Iterable[Series]) -> Series:
    every = list(series)
    return max(every, key=statistics.median) if all(every) else []


class Results(dict[Workload, dict[Variant, list[Sample]]]):
    def series(self, workload: Workload, variant: Variant, metric: Metric = wall_s) -> Series:
        return [metric(sample) for sample in self.get(workload, {}).get(variant, [])]

    def ratio(
        self, workload: Workload, above: Variant, below: Variant, metric: Metric = wall_s
    ) -> Series:
        return divide(self.series(workload, above, metric), self.series(workload, below, metric))
