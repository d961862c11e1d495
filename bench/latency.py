"""The suites for the collector's modes: what they cost, and the stalls that a program sees."""

from bench import stalls, workloads
from bench.comparison import Comparison, Variant
from bench.memory import BDWGC, OURS_C
from bench.programs import System
from bench.results import Results, cpu_s, figure, peak_mib, wall_s
from bench.suite import GO, OURS, STOCK, Suite
from bench.tables import Target, cost_table, figure_table

INCREMENTAL_MODE = {"GC_ENABLE_INCREMENTAL": "1"}
INCREMENTAL = Variant("ours, incremental", System.ACTON, INCREMENTAL_MODE)
INCREMENTAL_C = Variant("ours, incremental", System.C, INCREMENTAL_MODE)

GENERATIONAL_MODE = {**INCREMENTAL_MODE, "GC_PAUSE_TIME_TARGET": "999999"}
GENERATIONAL = Variant("ours, generational", System.ACTON, GENERATIONAL_MODE)

STOCK_GENERATIONAL = Variant(
    f"{STOCK.label}, generational",
    System.STOCK_ACTON,
    {"ACTON_GC_MODE": "generational", "ACTON_GC_PAUSE_MS": "1"},
)

# The stalls that the machine causes by itself.
NEVER = {**INCREMENTAL_MODE, "GC_DONT_GC": "1"}
NO_COLLECTIONS = Variant("ours, never collecting", System.ACTON, NEVER)
NO_COLLECTIONS_C = Variant("ours, never collecting", System.C, NEVER)

COSTS = {"Wall s": wall_s, "CPU s": cpu_s, "Peak MiB": peak_mib}


class Modes(Suite):
    name = "modes"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.programs = [
            workloads.ring(self.size(10_000_000, 200_000)),
            workloads.spawn(self.size(1_000_000, 10_000)),
            workloads.trees(self.size(18, 14)),
            workloads.fleet(self.size(10_000, 1000)),
        ]
        live_mib = self.size(500, 30)
        self.archive = workloads.archive(live_mib)
        limit = {"GC_MEMORY_LIMIT": f"{2 * live_mib}M"}
        self.ordinary = Variant("ours", System.C, limit)
        self.generational = Variant(GENERATIONAL.label, System.C, {**limit, **GENERATIONAL_MODE})
        self.gc_cpu_s = figure(0, 1e-6)

    def comparisons(self) -> list[Comparison]:
        return [
            *(Comparison(each, [OURS, GENERATIONAL, INCREMENTAL]) for each in self.programs),
            Comparison(self.archive, [self.ordinary, self.generational]),
        ]

    def tables(self, results: Results) -> list[str]:
        return [
            cost_table(results, self.programs, OURS),
            figure_table(results, [self.archive], {"GC CPU s": self.gc_cpu_s, **COSTS}),
        ]

    def targets(self, results: Results) -> list[Target]:
        share = results.ratio(self.archive, self.generational, self.ordinary, self.gc_cpu_s)
        return [Target("`archive`: generational GC CPU time over ordinary", share, "≤", 0.5)]


class Latency(Suite):
    name = "latency"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.window = workloads.window(self.size(200_000, 20_000))
        self.stall_ms = figure(0, 1e-3)

    def comparisons(self) -> list[Comparison]:
        variants = [OURS, INCREMENTAL, NO_COLLECTIONS, STOCK, STOCK_GENERATIONAL, GO]
        return [Comparison(self.window, variants, rounds=self.size(9, 1))]

    def tables(self, results: Results) -> list[str]:
        return [figure_table(results, [self.window], {"Worst stall, ms": self.stall_ms, **COSTS})]

    def targets(self, results: Results) -> list[Target]:
        stall = results.series(self.window, INCREMENTAL, self.stall_ms)
        over_go = results.ratio(self.window, INCREMENTAL, GO, self.stall_ms)
        over_stock = results.ratio(self.window, INCREMENTAL, STOCK_GENERATIONAL, self.stall_ms)
        return [
            Target("`window`, incremental: worst stall, ms", stall, "≤", 1),
            Target("`window`, incremental: worst stall over Go's", over_go, "<", 1),
            Target(f"The same over that of {STOCK_GENERATIONAL.label}", over_stock, "<", 1),
        ]


class Service(Suite):
    name = "service"
    by_default = False  # It takes as long as all the others.

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)

        def service(mib: int, seconds: int, load: str, *warm_up: int) -> workloads.Workload:
            times = [self.size(each, 1) for each in (seconds, *warm_up)]
            return workloads.service(self.size(mib, mib // 50), times[0], load, *times[1:])

        # Each runs for long enough to need a collection in incremental mode.
        self.paced = service(1024, 20, "paced")
        self.flat = service(1024, 20, "flat")
        # By then the heap has all but stopped growing.
        self.warm_paced = service(1024, 20, "paced", 30)
        self.warm_flat = service(1024, 20, "flat", 20)
        self.others = [
            service(100, 5, "paced"),
            service(4096, 70, "paced"),
            service(382, 10, "array"),  # 50 million pointers.
            service(1024, 8, "writes"),
        ]

    def comparisons(self) -> list[Comparison]:
        peers = [INCREMENTAL_C, BDWGC, GO]
        plan = {
            self.paced: [*peers, NO_COLLECTIONS_C],
            self.warm_paced: [INCREMENTAL_C],
            self.flat: [*peers, OURS_C],
            self.warm_flat: [INCREMENTAL_C, OURS_C],
            **{each: peers for each in self.others},
        }
        return [
            Comparison(each, variants, 1 if each in self.others else 3, stalls.watch_service)
            for each, variants in plan.items()
        ]

    def tables(self, results: Results) -> list[str]:
        columns = {
            "p99 stall, ms": figure(stalls.P99_US, 1e-3),
            "Worst, ms": figure(stalls.WORST_US, 1e-3),
            "Utilization, %": figure(stalls.UTILIZATION, 100),
            "Requests": figure(stalls.REQUESTS),
            "Collections": figure(stalls.COLLECTIONS),
            "Peak MiB": peak_mib,
        }
        return [figure_table(results, results, columns)]

    def stall_targets(self, results: Results, paced: workloads.Workload) -> list[Target]:
        p99, worst, utilization = (
            results.series(paced, INCREMENTAL_C, figure(index, scale))
            for index, scale in [
                (stalls.P99_US, 1e-3),
                (stalls.WORST_US, 1e-3),
                (stalls.UTILIZATION, 100),
            ]
        )
        return [
            Target(f"`{paced}`, incremental: p99 stall, ms", p99, "≤", 1),
            Target(f"`{paced}`, incremental: worst stall, ms", worst, "<", 5),
            Target(f"`{paced}`, incremental: utilization, %", utilization, "≥", 70),
        ]

    def throughput_target(self, results: Results, flat: workloads.Workload) -> Target:
        throughput = results.ratio(flat, INCREMENTAL_C, OURS_C, figure(stalls.REQUESTS))
        return Target(f"`{flat}`: incremental throughput over ordinary", throughput, "≥", 0.7)

    def targets(self, results: Results) -> list[Target]:
        return [
            *self.stall_targets(results, self.paced),
            *self.stall_targets(results, self.warm_paced),
            self.throughput_target(results, self.flat),
            self.throughput_target(results, self.warm_flat),
        ]
