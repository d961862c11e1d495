"""The options for the marks, the mark stack and the marker threads."""

import os

import pytest
from options_support import DEFAULT, HUGE_BLOCKS, LARGE, SMALL, lay_out, needs_linux, probe

NODES = 20_000
ALL_MARKERS = {"GC_BYTES_PER_MARKER": 0}


def threads(options, mib=1, **variables):
    return probe(options, "threads", mib, **variables).value


def test_the_layout_of_marks():
    # The objects take four granules each.
    assert probe(DEFAULT, "marks").rows == [[0b00010001] * 8]
    assert probe(LARGE, "marks").rows == [[0b11111111] * 8]
    assert probe(SMALL, "marks").rows == [[1, 0, 0, 0] * 2]


@pytest.mark.parametrize("markers", [1, 4])
@pytest.mark.parametrize("options", [DEFAULT, SMALL, LARGE, HUGE_BLOCKS])
def test_each_configuration_keeps_all_that_is_reachable(options, markers):
    assert probe(options, "combs", NODES, GC_MARKERS=markers, **ALL_MARKERS).value == 2 * NODES


def test_a_small_mark_stack_doubles_without_dropping_entries():
    grew = r"Grew mark stack to (\d+)"
    small = probe(SMALL, "combs", NODES, GC_MARKERS=1)
    assert small.logged(grew)[:3] == [(8192,), (16384,), (32768,)]
    assert small.value == 2 * NODES
    assert probe(DEFAULT, "combs", NODES, GC_MARKERS=1).logged(grew) == []


def test_range_stealing_claims_many_entries_at_once():
    def entries_per_claim(options):
        phases = probe(options, "combs", NODES, GC_MARKERS=1).logged(r"(\d+) claims of (\d+)")
        return max(entries / claims for claims, entries in phases)

    assert entries_per_claim(SMALL) <= 5
    assert entries_per_claim(DEFAULT) > 50


@needs_linux
@pytest.mark.parametrize(
    ("mib", "variables", "markers"),
    [
        (1, {}, 1),
        (9, {}, 3),
        (40, {}, 8),
        (9, {"GC_BYTES_PER_MARKER": "8M"}, 2),
        (9, {"GC_BYTES_PER_MARKER": "1024k"}, 8),
        (1, {"GC_BYTES_PER_MARKER": 0}, 8),
    ],
)
def test_a_phase_gets_a_marker_for_each_share_of_its_work(mib, variables, markers):
    seen = probe(DEFAULT, "threads", mib, GC_MARKERS=8, **variables)
    assert seen.logged(r"marking with (\d+) of (\d+)")[-1] == (markers, 8)
    assert seen.value == markers


@needs_linux
def test_the_bytes_per_marker_option_and_its_override():
    assert threads(SMALL, GC_MARKERS=8) == 8
    assert threads(SMALL, GC_MARKERS=8, GC_BYTES_PER_MARKER="1G") == 1


@needs_linux
def test_the_variables_for_the_number_of_markers():
    assert threads(DEFAULT, GC_MARKERS=3, **ALL_MARKERS) == 3
    assert threads(DEFAULT, GC_NPROCS=5, **ALL_MARKERS) == 5
    assert threads(DEFAULT, GC_NPROCS=5, GC_MARKERS=2, **ALL_MARKERS) == 2
    assert threads(DEFAULT, GC_NPROCS=64, **ALL_MARKERS) == 16


def processors(count):
    return {"proc/stat": "cpu 0\n" + "".join(f"cpu{i} 0\n" for i in range(count))}


@needs_linux
@pytest.mark.parametrize("quota", [1, 2])
def test_a_cpu_quota_bounds_the_markers_unless_they_are_set(tmp_path, quota):
    cgroup = {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": f"{quota}00000 100000\n"}
    machine = {"GC_SYSTEM_ROOT": lay_out(tmp_path, processors(64) | cgroup), **ALL_MARKERS}
    assert threads(DEFAULT, **machine) == min(quota, len(os.sched_getaffinity(0)))
    assert threads(DEFAULT, GC_MARKERS=6, **machine) == 6


def hybrid(root, performance, total):
    cores = {
        "sys/devices/cpu_core/cpus": f"0-{performance - 1}\n",
        "sys/devices/cpu_atom/cpus": f"{performance}-{total - 1}\n",
    }
    return {"GC_SYSTEM_ROOT": lay_out(root, processors(total) | cores), **ALL_MARKERS}


@needs_linux
def test_efficiency_cores_are_left_out_unless_the_processors_are_set(tmp_path):
    assert threads(DEFAULT, **hybrid(tmp_path, 1, 2)) == 1
    assert threads(DEFAULT, GC_NPROCS=2, **hybrid(tmp_path, 1, 2)) == 2


@needs_linux
def test_the_log_says_which_processors_count(tmp_path):
    log = probe(DEFAULT, "threads", 1, **hybrid(tmp_path, 10, 14)).log
    assert "Counting 10 of 14 processors for markers: efficiency cores fully excluded" in log
    assert "Counting 6 of 14" in probe(DEFAULT, "threads", 1, **hybrid(tmp_path, 4, 14)).log
