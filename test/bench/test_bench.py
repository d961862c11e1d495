"""The benchmark runner: what it measures, what it refuses, and its arithmetic."""

import random
import re
from xml.etree import ElementTree

import pytest

import support
from bench import page, workloads
from bench.chart import wall_time_chart
from bench.comparison import PeakMatcher
from bench.messaging import Messaging
from bench.programs import BenchError, find_stock_acton
from bench.results import Results
from bench.run import SUITES, report
from bench.stalls import WINDOW_US, least_utilization
from bench.suite import GO, OURS, STOCK
from bench.tables import spread
from bench.timing import Run, Sample, time_program


def run_of(command, workload):
    launcher = support.build("bench/measure_main")
    return Run(str(launcher), [str(word) for word in command], workload, (), {})


@pytest.mark.parametrize(
    ("directory", "workload"),
    [
        ("c", workloads.ring(1000)),
        ("c", workloads.calls(1000)),
        ("c", workloads.fanin(3)),
        ("c", workloads.spawn(1000)),
        ("c", workloads.archive(2)),
        ("c", workloads.snapshot(1)),
        ("gc", workloads.bintrees(11)),
        ("gc", workloads.gcbench(1)),
        ("gc", workloads.churn(5)),
        ("gc", workloads.linked_list(1000, 2)),
    ],
    ids=str,
)
def test_each_c_workload_agrees_with_its_formula(directory, workload):
    program = support.build(f"bench/{directory}/{workload.program}_main")
    assert time_program(run_of([program], workload)).wall_s > 0


def test_a_wrong_result_or_exit_status_is_refused():
    with pytest.raises(BenchError, match="printed 'Hello', not 'Hello, world'"):
        time_program(run_of(["echo", "Hello"], workloads.hello()))
    with pytest.raises(BenchError, match="exit status 3"):
        time_program(run_of(["sh", "-c", "echo Hello, world; exit 3"], workloads.hello()))


def test_the_runners_memory_is_not_counted_as_the_programs():
    ballast = b"x" * (200 << 20)
    sample = time_program(run_of(["echo", "Hello, world"], workloads.hello()))
    assert sample.peak_mib < len(ballast) / 2**20 / 10


def test_a_run_is_held_to_a_peak():
    run = run_of([support.build("bench/gc/churn_main")], workloads.churn(20))
    peak_mib = 0.75 * time_program(run).peak_mib
    assert 0.75 * peak_mib < PeakMatcher().measure(run, peak_mib).peak_mib <= peak_mib


def create_mock_acton(distribution, version):
    compiler = distribution / "bin" / "acton"
    compiler.parent.mkdir(parents=True)
    compiler.write_text(f"#!/bin/sh\necho {version}\n")
    compiler.chmod(0o755)
    return compiler


def test_only_stock_acton_of_the_baseline_version_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "installed" / "bin"))
    with pytest.raises(BenchError, match="require stock Acton 0.33.0 .* there is none"):
        find_stock_acton()
    create_mock_acton(tmp_path / "installed", "0.29.1")
    with pytest.raises(BenchError, match="require stock Acton 0.33.0 .* has version 0.29.1"):
        find_stock_acton()
    stock_compiler = create_mock_acton(tmp_path / "stock", "0.33.0")
    (tmp_path / "installed" / "acton-rts.origin").write_text(str(tmp_path / "stock"))
    assert find_stock_acton() == stock_compiler


def messaging_results(suite, seconds):
    samples = {variant: [Sample(each, 1, 1) for each in row] for variant, row in seconds.items()}
    return Results({workload: samples for workload in suite.charted})


def test_ratios_are_taken_within_a_round():
    suite = Messaging(quick=True)
    seconds = {OURS: [1, 2, 4], STOCK: [4, 30, 12], GO: [3, 5, 10]}
    stock_mean, _, peer_mean, _ = suite.targets(messaging_results(suite, seconds))
    assert (stock_mean.measured, stock_mean.is_met()) == (pytest.approx([4, 15, 3]), False)
    assert (peer_mean.measured, peer_mean.is_met()) == (pytest.approx([3, 2.5, 2.5]), True)
    assert spread([3, 2.5, 2.25]) == "2.50 (2.25 to 3)"


def test_a_target_is_not_judged_without_all_of_its_systems():
    suite = Messaging(quick=True)
    results = messaging_results(suite, {OURS: [1], STOCK: [20]})
    assert [bool(each.measured) for each in suite.targets(results)] == [True, True, False, False]


def test_utilization_agrees_with_trying_every_window():
    generator = random.Random(1)
    for _ in range(20):
        edges = sorted(generator.sample(range(400), 2 * generator.randrange(30)))
        stalls = [(100 * start, 100 * end) for start, end in zip(edges[::2], edges[1::2])]
        stalled = (
            sum(max(min(end, first + WINDOW_US) - max(start, first), 0) for start, end in stalls)
            for first in range(0, 40_000, 100)
        )
        assert least_utilization(stalls) == pytest.approx(1 - max(stalled) / WINDOW_US)


def test_each_suite_rewrites_only_its_own_block_of_the_page(tmp_path, monkeypatch):
    original = page.PAGE.read_text()
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    page.PAGE.write_text(original)
    for suite in SUITES:
        page.replace_block(suite.name, "stale figures")
        page.replace_block(suite.name, f"figures of {suite.name}")
    text = page.PAGE.read_text()
    assert "stale figures" not in text
    assert all(text.count(f"figures of {suite.name}") == 1 for suite in SUITES)
    assert text.endswith(original[original.index("## Method") :])


def test_a_recorded_suite_names_its_acton_version_and_command(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PAGE", tmp_path / "page.md")
    page.PAGE.write_text("<!-- messaging -->\n<!-- /messaging -->\n")
    suite = Messaging(quick=True)
    report(suite, messaging_results(suite, {OURS: [1], STOCK: [4]}), write=True, round_count=1)
    text = page.PAGE.read_text()
    assert re.search(r"over stock Acton 0.33.0, geometric mean .* 4(\.00)? \| \*\*no\*\*", text)
    assert not re.search(r"stock Acton(?! 0\.33\.0)", text)
    assert ', Acton 0.33.0.\nCommand: `make bench ARGS="messaging --rounds 1"`' in text


def test_the_chart_is_svg_with_a_label_for_each_bar():
    suite = Messaging(quick=True)
    results = messaging_results(suite, {OURS: [0.5, 0.25, 1], STOCK: [7.5, 7.5, 8]})
    labels = list(ElementTree.fromstring(wall_time_chart(results, suite.charted)).itertext())
    assert labels.count("0.500 s") == labels.count("7.50 s") == len(suite.charted)
