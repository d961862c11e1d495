"""The suites for the scheduler: messages, timers and I/O, more workers, and fairness."""

from bench import workloads
from bench.comparison import Comparison, Variant
from bench.programs import System
from bench.results import Results, cpu_s, figure, geometric_mean, highest, lowest
from bench.suite import CPUS, GO, OURS, STOCK, Suite, workers_flag
from bench.tables import Target, cost_table, figure_table, median, spread, table
from bench.timing import load_server
from bench.workloads import Workload

C_API = Variant("ours, C API", System.C)
ERLANG = Variant("Erlang", System.ERLANG)


def messaging_workloads(suite: Suite) -> list[Workload]:
    return [
        workloads.ring(suite.size(10_000_000, 200_000)),
        workloads.calls(suite.size(500_000, 10_000)),
        workloads.fanin(suite.size(1500, 30)),
        workloads.spawn(suite.size(1_000_000, 10_000)),
    ]


class Messaging(Suite):
    name = "messaging"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.charted = messaging_workloads(self)

    def comparisons(self) -> list[Comparison]:
        return [Comparison(each, [OURS, C_API, STOCK, GO, ERLANG]) for each in self.charted]

    def tables(self, results: Results) -> list[str]:
        return [cost_table(results, self.charted, OURS)]

    def targets(self, results: Results) -> list[Target]:
        stock = [results.ratio(each, STOCK, OURS) for each in self.charted]
        go = [results.ratio(each, GO, OURS) for each in self.charted]
        return [
            Target(f"Speed over {STOCK.label}, geometric mean", geometric_mean(stock), "≥", 5),
            Target(f"Speed over {STOCK.label}, worst workload", lowest(stock), "≥", 1),
            Target("Speed over Go, geometric mean", geometric_mean(go), "≥", 2),
            Target("Speed over Go, worst workload", lowest(go), "≥", 1),
        ]


class Shapes(Suite):
    name = "shapes"

    def comparisons(self) -> list[Comparison]:
        shapes = [
            workloads.bank(self.size(500_000, 10_000)),
            workloads.chameneos(self.size(500_000, 10_000)),
            workloads.gossip(self.size(10_000, 200)),
            workloads.scatter(self.size(20_000, 400), 1000),
            workloads.sieve(self.size(300_000, 10_000)),
        ]
        return [Comparison(each, [OURS, STOCK]) for each in shapes]

    def tables(self, results: Results) -> list[str]:
        return [cost_table(results, results, OURS)]

    def targets(self, results: Results) -> list[Target]:
        speed = lowest(results.ratio(each.workload, STOCK, OURS) for each in self.comparisons())
        return [Target(f"Speed over {STOCK.label}, worst workload", speed, "≥", 1)]


class Events(Suite):
    name = "events"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.timers = workloads.timers(self.size(1_000_000, 100_000))
        self.echo = workloads.echo(self.size(3000, 100))
        self.httpd = workloads.httpd()

    def comparisons(self) -> list[Comparison]:
        return [
            Comparison(self.timers, [OURS, STOCK, GO]),
            Comparison(self.echo, [OURS, STOCK]),
            Comparison(self.httpd, [OURS, STOCK], measure=load_server, tools=("wrk",)),
        ]

    def tables(self, results: Results) -> list[str]:
        columns = {"Requests a second": figure(0), "p99 ms": figure(1, 1e-3)}
        return [
            cost_table(results, [self.timers, self.echo], OURS),
            figure_table(results, [self.httpd], columns),
        ]

    def targets(self, results: Results) -> list[Target]:
        timers_cpu = results.ratio(self.timers, OURS, GO, cpu_s)
        timers_speed = results.ratio(self.timers, STOCK, OURS)
        echo_speed = results.ratio(self.echo, STOCK, OURS)
        throughput = results.ratio(self.httpd, OURS, STOCK, figure(0))
        p99 = results.ratio(self.httpd, OURS, STOCK, figure(1))
        return [
            Target(f"`timers`: speed over {STOCK.label}", timers_speed, "≥", 1),
            Target("`timers`: CPU time over Go's", timers_cpu, "≤", 1),
            Target(f"`echo`: speed over {STOCK.label}", echo_speed, "≥", 1),
            Target(f"HTTP: throughput over {STOCK.label}'s", throughput, "≥", 2),
            Target(f"HTTP: p99 over {STOCK.label}'s", p99, "<", 1),
        ]


class Scaling(Suite):
    name = "scaling"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.one, *self.more = (
            Variant(f"{workers} workers", System.ACTON, flags=workers_flag(workers))
            for workers in (1, 2, 4, 8, 64)
        )
        self.compute = workloads.compute(self.size(20_000_000, 1_000_000))
        self.workloads = [
            *messaging_workloads(self),
            workloads.timers(self.size(1_000_000, 10_000)),
            workloads.echo(self.size(1000, 100)),
            workloads.trees(self.size(18, 14)),
            workloads.fleet(self.size(5000, 500)),
            workloads.hoard(self.size(100, 10)),
            workloads.window(self.size(100_000, 10_000)),
            self.compute,
        ]

    def comparisons(self) -> list[Comparison]:
        # The runs are short, and the target is the worst of forty medians.
        rounds = self.size(9, 1)
        return [Comparison(each, [self.one, *self.more], rounds) for each in self.workloads]

    def tables(self, results: Results) -> list[str]:
        rows = [
            [f"`{each}`", median(results.series(each, self.one))]
            + [spread(results.ratio(each, variant, self.one)) for variant in self.more]
            for each in results
        ]
        header = ["Workload", "1 worker, s", *(f"{variant.label} / 1" for variant in self.more)]
        return [table(header, rows)]

    def targets(self, results: Results) -> list[Target]:
        slowest = highest(
            results.ratio(each, variant, self.one)
            for each in self.workloads
            for variant in self.more
        )
        speed_up = results.ratio(self.compute, self.one, self.more[0])
        return [
            Target("Wall time over one worker's, worst case", slowest, "≤", 1.15),
            Target("`compute`: speed on two workers over one", speed_up, "≥", 1.9),
        ]


class Fairness(Suite):
    name = "fairness"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        workers = max(CPUS, 2)  # One is left when another blocks.
        self.ours = Variant(OURS.label, OURS.system, flags=workers_flag(workers))
        self.stock = Variant(STOCK.label, STOCK.system, flags=workers_flag(workers))
        self.saturated = workloads.lateness(pairs=4 * workers, sleepers=0)
        self.blocked = workloads.lateness(pairs=0, sleepers=1)
        self.timer_ms = figure(0, 1e-3)
        self.io_ms = figure(1, 1e-3)

    def comparisons(self) -> list[Comparison]:
        both = [self.ours, self.stock]
        return [Comparison(self.saturated, both), Comparison(self.blocked, both)]

    def tables(self, results: Results) -> list[str]:
        columns = {"Timer, p99 ms late": self.timer_ms, "Loopback byte, p99 ms": self.io_ms}
        return [figure_table(results, results, columns)]

    def targets(self, results: Results) -> list[Target]:
        timer = results.series(self.saturated, self.ours, self.timer_ms)
        io = results.series(self.saturated, self.ours, self.io_ms)
        blocked = results.series(self.blocked, self.ours, self.timer_ms)
        return [
            Target("Workers saturated: timer, p99 ms late", timer, "≤", 2),
            Target("Workers saturated: I/O, p99 ms late", io, "≤", 2),
            Target("A worker blocked: timer, p99 ms late", blocked, "≤", 2),
        ]
