"""Builds the benchmarks, runs them in interleaved rounds, checks each result and prints tables."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bench import page
from bench.chart import wall_time_chart
from bench.comparison import Comparison, Variant, compare
from bench.latency import Latency, Modes, Service
from bench.memory import Allocation, Collector, Footprint
from bench.messaging import Events, Fairness, Messaging, Scaling, Shapes
from bench.programs import (
    ACTON_SYSTEMS,
    ROOT,
    TOOLS,
    BenchError,
    Programs,
    System,
    find_stock_acton,
)
from bench.results import Results
from bench.scraping import Telemetry
from bench.suite import CPUS, Suite
from bench.tables import target_table

SUITES: list[type[Suite]] = [
    Messaging,
    Shapes,
    Events,
    Scaling,
    Fairness,
    Collector,
    Allocation,
    Modes,
    Latency,
    Footprint,
    Telemetry,
    Service,
]


def parse_arguments() -> argparse.Namespace:
    suites = [suite.name for suite in SUITES]
    plan = [each for suite in SUITES for each in suite(quick=True).comparisons()]
    programs = sorted({each.workload.program for each in plan})
    systems = [system.value for system in System]

    parser = argparse.ArgumentParser(prog="make bench ARGS=...", description=__doc__)
    add = parser.add_argument
    add(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(suites)} (default: all but service)"
    )
    add("--only", nargs="+", choices=programs, metavar="PROGRAM", help=", ".join(programs))
    add("--on", nargs="+", choices=systems, metavar="SYSTEM", help=", ".join(systems))
    add("--rounds", type=int, default=3, help="runs of each program (default: 3)")
    add("--quick", action="store_true", help="small sizes, to check that everything runs")
    add("--write", action="store_true", help="record the selected suites in docs/performance.md")
    add("--cache", type=Path, default=ROOT / "zig-out" / "bench", help="where builds are kept")
    phase = parser.add_mutually_exclusive_group().add_argument
    phase("--build-only", action="store_true", help="build, and run nothing")
    phase("--no-build", action="store_true", help="run what was last built")

    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no suite is named {', '.join(unknown)}: choose from {', '.join(suites)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.write and (arguments.quick or arguments.only or arguments.on):
        parser.error("--write takes whole suites at full size: leave out --quick, --only and --on")
    return arguments


class Selection:
    """Narrows suites to what was asked for and is installed."""

    def __init__(self, programs: list[str] | None, systems: list[str] | None) -> None:
        self.programs = programs
        self.systems = systems
        self.missing_tools: set[str] = set()

    def of(self, suite: Suite) -> list[Comparison]:
        narrowed = (
            replace(each, variants=[variant for variant in each.variants if self._can_run(variant)])
            for each in suite.comparisons()
            if (not self.programs or each.workload.program in self.programs)
            and self._installed(each.tools)
        )
        return [each for each in narrowed if each.variants]

    def _can_run(self, variant: Variant) -> bool:
        return (
            (not self.systems or variant.system.value in self.systems)
            and self._installed(TOOLS.get(variant.system, []))
            and (variant.held_to is None or self._can_run(variant.held_to))
        )

    def _installed(self, tools: Iterable[str]) -> bool:
        missing = {tool for tool in tools if shutil.which(tool) is None}
        self.missing_tools |= missing
        return not missing


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def build(programs: Programs, comparisons: Iterable[Comparison]) -> None:
    needed = defaultdict(set)
    for comparison in comparisons:
        for variant in comparison.variants:
            needed[variant.system].add(comparison.workload.program)
    programs.build_launcher()
    for system, names in needed.items():
        progress(f"Building for {system.value}: {', '.join(sorted(names))}")
        programs.build(system, names)


def report(suite: Suite, results: Results, write: bool, round_count: int) -> None:
    tables = filter(None, [target_table(suite.targets(results)), *suite.tables(results)])
    text = "\n\n".join(tables)
    print(f"\n## {suite.name}\n\n{text}\n", flush=True)
    if write:
        if suite.charted:
            chart = page.write_chart(suite.name, wall_time_chart(results, suite.charted))
            text = f"{chart}\n\n{text}"
        systems = {variant.system for variants in results.values() for variant in variants}
        environment = page.describe_environment(CPUS, systems)
        command = f'`make bench ARGS="{suite.name} --rounds {round_count}"`'
        page.replace_block(suite.name, f"{text}\n\n{environment}\nCommand: {command}")


def run(arguments: argparse.Namespace) -> None:
    selection = Selection(arguments.only, arguments.on)
    names = arguments.suites or [each.name for each in SUITES if each.by_default]
    chosen = [each for each in SUITES if each.name in names]
    plan = {suite: selection.of(suite) for suite in (each(arguments.quick) for each in chosen)}
    if selection.missing_tools:
        tools = ", ".join(sorted(selection.missing_tools))
        if arguments.write:
            raise BenchError(f"--write would drop figures from the page: install {tools}")
        print(f"Skipped, because they are not on PATH: {tools}", flush=True)
    if not any(plan.values()):
        raise BenchError("nothing is left to run")

    selected = [each for comparisons in plan.values() for each in comparisons]
    if any(variant.system in ACTON_SYSTEMS for each in selected for variant in each.variants):
        find_stock_acton()  # Rejects another version before anything is built.

    programs = Programs(arguments.cache.resolve())
    if not arguments.no_build:
        build(programs, selected)
    if arguments.build_only:
        return
    for suite, comparisons in plan.items():
        results = Results()
        for comparison in comparisons:
            progress(f"Running {comparison.workload}")
            results[comparison.workload] = compare(comparison, programs, arguments.rounds)
        if results:
            report(suite, results, arguments.write, arguments.rounds)


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
