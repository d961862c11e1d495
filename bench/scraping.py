"""The suite for telemetry: what it costs to read the figures, and to be scraped. Linux only.

A cost below 1% drowns in the noise between runs, so this reads the CPU time of the listener's own
thread.
"""

import http.client
import statistics
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from bench import workloads
from bench.comparison import Comparison
from bench.memory import OURS_C
from bench.results import Results, figure, highest
from bench.suite import OURS, Suite
from bench.tables import Target, figure_table
from bench.timing import Run, Sample, free_port

# Long enough for the program to push the listener out of the caches, as it would in a second.
SCRAPE_PERIOD_S = 0.1


def listener_cpu_ns(pid: int) -> int:
    for task in Path(f"/proc/{pid}/task").iterdir():
        if (task / "comm").read_text().strip() == "telemetry":
            return int((task / "schedstat").read_text().split()[0])
    raise FileNotFoundError("the listener has ended")


def scrape_while_running(run: Run) -> Sample:
    """The figure is the listener's CPU time for a scrape, in nanoseconds."""
    port = free_port()
    command = [*run.command_line(port), f"--rts-metrics-listen={port}"]
    readings = []
    with subprocess.Popen(
        command, env=run.environment(), stdout=subprocess.PIPE, text=True
    ) as program:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        with closing(connection), suppress(OSError, http.client.HTTPException):
            while True:
                time.sleep(SCRAPE_PERIOD_S)
                readings.append(listener_cpu_ns(program.pid))
                connection.request("GET", "/metrics")
                connection.getresponse().read()
        run.check_output(program.communicate()[0])
    if len(readings) < 2:
        raise run.error("it ended before it was scraped")
    return Sample(figures=(statistics.mean(b - a for a, b in zip(readings, readings[1:])),))


class Telemetry(Suite):
    name = "telemetry"

    def __init__(self, quick: bool) -> None:
        super().__init__(quick)
        self.heaps = [workloads.snapshot(mib) for mib in (1, 100, self.size(1000, 200))]
        self.scraped = [
            workloads.ring(40_000_000),
            workloads.fanin(5000),
            workloads.trees(20),
            workloads.fleet(20_000),
        ]
        self.info_ns = figure(0)

    def comparisons(self) -> list[Comparison]:
        return [
            *(Comparison(each, [OURS_C]) for each in self.heaps),
            *(Comparison(each, [OURS], measure=scrape_while_running) for each in self.scraped),
        ]

    def tables(self, results: Results) -> list[str]:
        calls = {"`gc_get_info()`, ns": self.info_ns, "Encoded snapshot, µs": figure(1, 1e-3)}
        return [
            figure_table(results, self.heaps, calls),
            figure_table(results, self.scraped, {"CPU ms a scrape": figure(0, 1e-6)}),
        ]

    def targets(self, results: Results) -> list[Target]:
        info_ns = highest(results.series(each, OURS_C, self.info_ns) for each in self.heaps)
        percent = highest(results.series(each, OURS, figure(0, 1e-7)) for each in self.scraped)
        return [
            Target("`gc_get_info()`, worst heap: ns", info_ns, "<", 2000),
            Target("A scrape a second, worst workload: % of a CPU", percent, "<", 1),
        ]
