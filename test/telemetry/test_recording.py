"""The telemetry file, as the runtime writes it and as `acton-rts report --json` reads it."""

import json
import os
import resource

import pytest

import support
import telemetry_support as telemetry
from telemetry_support import Subject, tool


@pytest.fixture
def path(tmp_path):
    return tmp_path / "telemetry.pb"


def record(path, *deeds):
    command = [telemetry.subject_path(), *deeds, "exit", "--rts-telemetry-path", path]
    return support.succeeded(support.run(command))


def snapshots(path):
    return telemetry.decode_delimited(telemetry.ours("Snapshot"), path.read_bytes())


def test_each_cycle_is_recorded_once_and_the_last_snapshot_is_from_the_exit(path):
    with Subject("collect", "--rts-telemetry-path", path, "--rts-telemetry-period=0.02") as subject:
        telemetry.eventually(lambda: path.stat().st_size > 10000, "several snapshots")
        collections = subject.snapshot().gc.collections
        assert subject.stop() == 0
    recorded = snapshots(path)
    numbers = [cycle.number for one in recorded for cycle in one.collector.recent_cycles]
    assert numbers == sorted(set(numbers))
    assert numbers[-1] == recorded[-1].gc.collections >= collections
    assert {worker.state for worker in recorded[-1].scheduler.workers} != {"working"}


def test_a_cycle_shows_what_the_pacer_used(path):
    record(path, "churn")
    last = snapshots(path)[-1]
    cycle = [cycle for one in snapshots(path) for cycle in one.collector.recent_cycles][-1]
    assert (cycle.kind, cycle.cause, cycle.rule) == ("full", "request", "percent")
    assert cycle.live_bytes == last.gc.live_bytes > 4 << 20
    data_bytes = cycle.live_bytes - cycle.held_bytes
    assert cycle.budget_bytes == data_bytes * last.gc.alloc_budget_percent // 100
    assert cycle.target_bytes == cycle.live_bytes + cycle.budget_bytes
    assert 0 < cycle.pause_ns <= cycle.duration_ns <= cycle.end_uptime_ns
    assert sum(tally.count for tally in last.collector.cycles_by_rule) == last.gc.collections


def test_json_has_every_field(path):
    record(path, "churn")
    dumped = [json.loads(line) for line in tool("report", "--json", path).stdout.splitlines()]

    def plain(value):
        if hasattr(value, "DESCRIPTOR"):
            return {field.name: field_of(value, field) for field in value.DESCRIPTOR.fields}
        return value if isinstance(value, (str, int, float)) else [plain(item) for item in value]

    def field_of(message, field):
        absent = field.has_presence and not message.HasField(field.name)
        return None if absent else plain(getattr(message, field.name))

    assert dumped == [plain(snapshot) for snapshot in snapshots(path)]


def test_a_cut_file_yields_its_whole_records_and_says_so(path):
    record(path)
    whole = path.read_bytes()
    first = len(telemetry.delimited(snapshots(path)[0]))
    for size in [first, first + 1, first + 2, first + 9, first + 40]:
        path.write_bytes(whole[:size])
        result = support.succeeded(tool("report", "--json", path))
        assert len(result.stdout.splitlines()) == 1
        assert (f"was cut in the record at byte {first}" in result.stderr) == (size > first)
    assert "was cut" in support.succeeded(tool("report", path)).stderr


def test_a_new_run_appends_after_the_last_whole_record(path):
    record(path)
    count = len(snapshots(path))
    os.truncate(path, path.stat().st_size - 5)
    assert "was cut" in record(path).stderr
    pids = [snapshot.process.pid for snapshot in snapshots(path)]
    assert pids.count(pids[0]) == count - 1 and pids.count(pids[-1]) >= 2
    assert "run 2 of 2" in tool("report", path).stdout
    assert f"pid {pids[0]}" in tool("report", "--run=1", path).stdout
    assert "no run 3" in tool("report", "--run=3", path).stderr


def test_a_full_disk_leaves_whole_records_and_a_running_program(path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    arguments = ["--rts-telemetry-path", path, "--rts-telemetry-period=0.01"]
    with Subject(*arguments, preexec_fn=limit_file_size) as subject:
        subject.line_with("File too large", "stderr")
        assert subject.stop() == 0
    assert len(snapshots(path)) > 1


def test_damage_is_reported_after_the_good_records(path):
    record(path)
    count, size = len(snapshots(path)), path.stat().st_size
    path.write_bytes(path.read_bytes() + b"\xff\xff\xff\x7f")
    result = tool("report", "--json", path)
    assert (result.returncode, len(result.stdout.splitlines())) == (1, count)
    assert f"damaged from byte {size}" in result.stderr


def test_errors_at_start(path):
    flag = "--rts-telemetry-path"
    assert "No such file or directory" in telemetry.refusal(flag, path / "below")
    assert "needs --rts-telemetry-path" in telemetry.refusal("--rts-telemetry-period=1")
    for period in ["0", "-1", "5s", "nan", ""]:
        assert "number of seconds" in telemetry.refusal(
            flag, path, "--rts-telemetry-period", period
        )
    with Subject(flag, path):
        assert "Another program is writing" in telemetry.refusal(flag, path)
    path.write_text("my notes\n")
    assert "not a telemetry file" in telemetry.refusal(flag, path)
    assert "not a telemetry file" in tool("report", path).stderr
    assert path.read_text() == "my notes\n"


def test_an_acton_program_is_recorded(acton_program, path):
    support.output([acton_program, "exit", "--rts-telemetry-path", path])
    recorded = snapshots(path)
    assert recorded[-1].process.name == "exported"
    assert recorded[-1].scheduler.actors_created >= 2
    causes = [cycle.cause for snapshot in recorded for cycle in snapshot.collector.recent_cycles]
    assert causes.count("request") == 1
    assert "exported" in support.succeeded(tool("report", path)).stdout
