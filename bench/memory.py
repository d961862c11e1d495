"""The suites for the collector: allocation from C and from Acton, and the cost of doing nothing."""

from collections.abc import Sequence

from bench import workloads
from bench.comparison import Comparison, Variant
from bench.programs import System
from bench.results import (
    Results,
    by_round,
    cpu_s,
    divide,
    geometric_mean,
    highest,
    lowest,
    peak_mib,
)
from bench.suite import GO, OURS, STOCK, Suite
from bench.tables import Target, cost_table, spread, table
from bench.timing import Sample
from bench.workloads import Workload

OURS_C = Variant("ours", System.C)
BDWGC = Variant("stock BDWGC", System.STOCK_BDWGC)
EQUAL_C = Variant("ours, equal peak", System.C, held_to=BDWGC)
PLAIN_C = Variant("ours, plain", System.PLAIN_C, {"GC_MIN_BYTES_ALLOCD": "1"})
LIMITED = Variant("ours, 1 GiB limit", System.ACTON, {"GC_MEMORY_LIMIT": "1G"})
STOCK_LIMITED = Variant(f"{STOCK.label}, 1 GiB limit", System.STOCK_ACTON, LIMITED.settings)


def equal_peak_targets(
    results: Results, among: Sequence[Workload], equal: Variant, speed: float
) -> list[Target]:
    baseline = equal.held_to
    assert baseline is not None
    mean = geometric_mean(results.ratio(each, baseline, equal) for each in among)
    peak = highest(results.ratio(each, equal, baseline, peak_mib) for each in among)
    return [
        Target(f"Speed over {baseline.label} at equal peak, geometric mean", mean, "≥", speed),
        Target(f"Peak RSS in those runs over {baseline.label}'s, worst workload", peak, "≤", 1),
    ]


class Collector(Suite):
    name = "collector"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.charted = [
            workloads.bintrees(self.size(18, 16)),
            workloads.gcbench(self.size(4, 1)),
            workloads.churn(self.size(500, 30)),
        ]
        nodes = self.size(5_000_000, 500_000)
        self.long_lists = [workloads.linked_list(nodes, field) for field in (1, 2)]
        self.short_lists = [workloads.linked_list(nodes // 4, field) for field in (1, 2)]

    def comparisons(self) -> list[Comparison]:
        return [
            *(Comparison(each, [OURS_C, BDWGC, EQUAL_C, PLAIN_C]) for each in self.charted),
            *(Comparison(each, [OURS_C, BDWGC]) for each in self.short_lists + self.long_lists),
        ]

    def tables(self, results: Results) -> list[str]:
        return [cost_table(results, results, OURS_C)]

    def targets(self, results: Results) -> list[Target]:
        growth = highest(
            divide(results.series(long, OURS_C, cpu_s), results.series(short, OURS_C, cpu_s))
            for long, short in zip(self.long_lists, self.short_lists)
        )
        return [
            *equal_peak_targets(results, self.charted, EQUAL_C, speed=2),
            Target("`list`: CPU time for 4 times the nodes (linear 4, square 16)", growth, "≤", 6),
        ]


class Allocation(Suite):
    name = "allocation"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.trees = workloads.trees(self.size(20, 16))
        self.fleet = workloads.fleet(self.size(20_000, 1000))
        self.hoard = workloads.hoard(self.size(500, 30))
        self.charted = [self.trees, self.fleet, self.hoard]

    def comparisons(self) -> list[Comparison]:
        return [
            Comparison(self.trees, [OURS, STOCK, GO]),
            Comparison(self.fleet, [OURS, STOCK]),
            Comparison(self.hoard, [OURS, STOCK, LIMITED, STOCK_LIMITED]),
        ]

    def tables(self, results: Results) -> list[str]:
        return [cost_table(results, results, OURS)]

    def targets(self, results: Results) -> list[Target]:
        speeds = [results.ratio(each, STOCK, OURS) for each in self.charted]
        fleet_speed = results.ratio(self.fleet, STOCK, OURS)
        peak = highest(results.ratio(each, OURS, STOCK, peak_mib) for each in self.charted)
        limited_peak = results.series(self.hoard, LIMITED, peak_mib)
        limited_cpu = results.ratio(self.hoard, LIMITED, OURS, cpu_s)
        return [
            Target(f"Speed over {STOCK.label}, geometric mean", geometric_mean(speeds), "≥", 2),
            Target(f"Speed over {STOCK.label}, worst workload", lowest(speeds), "≥", 1),
            Target(f"Ordinary code (`fleet`): speed over {STOCK.label}", fleet_speed, "≥", 2),
            Target(f"Peak RSS over {STOCK.label}'s, worst workload", peak, "<", 1),
            Target("`trees`: speed over Go", results.ratio(self.trees, GO, OURS), "≥", 2),
            Target("`hoard` under the limit: peak MiB", limited_peak, "<", 768),
            Target("`hoard` under the limit: CPU time over that without", limited_cpu, "≤", 1.2),
        ]


class Footprint(Suite):
    name = "footprint"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.idle_s = self.size(10, 1)
        self.actors = self.size(1_000_000, 50_000)
        self.hello = workloads.hello()
        self.brief_idle = workloads.idle(0)
        self.long_idle = workloads.idle(self.idle_s)
        self.crowd = workloads.crowd(self.actors)

    def comparisons(self) -> list[Comparison]:
        return [
            Comparison(self.hello, [OURS, STOCK], rounds=21),
            Comparison(self.brief_idle, [OURS, STOCK], rounds=1),
            Comparison(self.long_idle, [OURS, STOCK], rounds=1),
            Comparison(self.crowd, [OURS, STOCK], rounds=1),
        ]

    def actor_bytes(self, sample: Sample) -> float:
        return sample.figures[0] / self.actors - 8  # Less its one field.

    def measurements(self, results: Results, variant: Variant) -> list[Target]:
        idle_percent = by_round(
            lambda cpu: max(cpu[0] - cpu[1], 0) / self.idle_s * 100,
            [results.series(each, variant, cpu_s) for each in (self.long_idle, self.brief_idle)],
        )
        hello_ms = results.series(self.hello, variant, lambda sample: sample.wall_s * 1000)
        actor_bytes = results.series(self.crowd, variant, self.actor_bytes)
        return [
            Target("Hello world, ms", hello_ms, "<", 10),
            Target("Hello world, peak MiB", results.series(self.hello, variant, peak_mib), "<", 10),
            Target("Idle program, % of a CPU", idle_percent, "<", 0.1),
            Target("Idle actor, bytes of heap besides its fields", actor_bytes, "≤", 128),
        ]

    def tables(self, results: Results) -> list[str]:
        stock = [each for each in self.measurements(results, STOCK) if each.measured]
        rows = [[each.description, spread(each.measured)] for each in stock]
        return [table([f"On {STOCK.label}", "Measured"], rows)]

    def targets(self, results: Results) -> list[Target]:
        return self.measurements(results, OURS)
