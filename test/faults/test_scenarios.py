"""Whole programs on a bad day, in each of the collector's modes."""

import contextlib
import os
import re
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import support
from support import GC_MODES
from telemetry_support import Process, eventually, free_port, get, metric

MIB = 1 << 20

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
in_each_mode = pytest.mark.parametrize("mode", GC_MODES)


def program(**options):
    return support.build("test/faults/scenario_main", **options)


def run(mode, *arguments, **options):
    result = support.run([program(**options), *arguments], env=GC_MODES[mode])
    support.skip_without_tracking(result.stderr)
    return result


@contextlib.contextmanager
def ready(command, env=None):
    with Process(command, env) as process:
        process.line_with("ready")
        support.skip_without_tracking(process.text("stderr"))
        yield process


@contextlib.contextmanager
def scraped(command, env):
    """A process that is ready, with a function `read` that gives a metric's present value."""
    port = free_port()
    with ready([*command, "--rts-metrics-listen", port], env) as process:
        process.read = lambda name: metric(get(port, "/metrics").body.decode(), name)
        yield process


def side_by_side(check, *argument_lists):
    """For checks that mostly wait."""
    with ThreadPoolExecutor(len(argument_lists)) as pool:
        for future in [pool.submit(check, *arguments) for arguments in argument_lists]:
            future.result()


def seconds_until(condition, what):
    start = time.monotonic()
    eventually(condition, what)
    seconds = time.monotonic() - start
    print(f"{what}: {seconds:.1f} s")
    return seconds


def mock_cgroup(root, file, text):
    for name, content in {"proc/self/cgroup": "0::/\n", f"sys/fs/cgroup/{file}": text}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return {"GC_SYSTEM_ROOT": root}


def resident(process):
    return process.read("process_memory_usage_bytes")


def collections(process):
    kinds = ["full", "minor", "concurrent"]
    return sum(process.read(f'acton_gc_cycles_total{{kind="{kind}"}}') for kind in kinds)


# ---- Limits ----


@in_each_mode
@pytest.mark.parametrize("limit", ["quota", "affinity"])
def test_one_cpu_gets_four_workers_and_one_marker_unless_told_otherwise(mode, limit, tmp_path):
    command, env = [program(), "idle", "--rts-verbose"], GC_MODES[mode]
    if limit == "quota":
        env = env | mock_cgroup(tmp_path, "cpu.max", "100000 100000\n")
    else:
        command = ["taskset", "-c", min(os.sched_getaffinity(0)), *command]
    for flags, variables, workers, markers in [
        ([], {}, 4, 1),
        (["--rts-wthreads=6"], {"GC_MARKERS": 3}, 6, 3),
    ]:
        with scraped(command + flags, env | variables) as process:
            assert f"Detected 1 CPUs: Using {workers} worker" in process.text("stderr")
            assert process.read("acton_gc_markers") == markers


def test_a_lowered_memory_limit_is_followed(tmp_path):
    def check(mode, path):
        root = tmp_path / mode
        env = GC_MODES[mode] | mock_cgroup(root, "memory.max", f"{1024 * MIB}\n")
        with scraped([path, "keep", 100], env) as process:
            assert process.read("acton_memory_limit_bytes") == 1024 * MIB
            assert resident(process) > 256 * MIB
            mock_cgroup(root, "memory.max", f"{256 * MIB}\n")

            def follows():
                limit = process.read("acton_memory_limit_bytes")
                return limit == 256 * MIB and resident(process) < limit

            assert seconds_until(follows, f"{mode}: below the new limit") < 2 * 5

    side_by_side(check, *[(mode, program()) for mode in GC_MODES])


@in_each_mode
def test_a_leak_gets_one_warning_and_a_metric(mode):
    with scraped([program(), "leak", 240], GC_MODES[mode] | {"GC_MEMORY_LIMIT": "256M"}) as process:
        assert re.fullmatch(
            r"WARNING: .* near the memory limit \(256 MiB.*\n", process.text("stderr")
        )
        assert process.read('acton_gc_pacer_decisions_total{rule="floor"}') > 0


WITHOUT_HUGE_PAGES = [
    sys.executable,
    "-c",
    "import ctypes, os, sys; PR_SET_THP_DISABLE = 41\n"
    "ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); os.execv(sys.argv[1], sys.argv[1:])",
]


def test_an_idle_program_is_small_and_still_also_after_a_burst():
    def check(mode, command):
        with scraped(command, GC_MODES[mode]) as process:
            what = f"{mode} {command[-1]}"
            assert seconds_until(lambda: resident(process) < 50 * MIB, f"{what}: small") < 2 * 15
            before = collections(process), process.read("process_cpu_time_seconds_total")
            time.sleep(10)
            cpu_seconds = process.read("process_cpu_time_seconds_total") - before[1]
            print(f"{what}: {cpu_seconds * 1000:.1f} ms of CPU")
            assert cpu_seconds < 0.05
            assert collections(process) == before[0]

    runs = [(mode, [program(), name]) for mode in GC_MODES for name in ["idle", "burst"]]
    side_by_side(check, *runs, ("ordinary", [*WITHOUT_HUGE_PAGES, program(), "burst"]))


@in_each_mode
@pytest.mark.parametrize("mib", [30, 100, 160, 200, 300])
def test_any_limit_on_the_address_space_ends_in_one_error(mode, mib):
    command = ["sh", "-c", f'ulimit -v {mib << 10}; exec "$0" keep 499', program()]
    result = support.run(command, env=GC_MODES[mode])
    assert (result.returncode, result.stderr.count("ERROR: ")) == (1, 1)


@in_each_mode
@pytest.mark.parametrize("size", [2**64 - 1, 2**63, 2**46])
def test_an_absurd_size_is_one_report(mode, size):
    result = run(mode, "absurd", size)
    assert result.returncode == 1
    assert re.fullmatch(
        r"ERROR: Out of memory: cannot allocate \d+ bytes.\n(  .*\n){3,}", result.stderr
    )


# ---- Work that meets collections ----


def check_jobs(result, count):
    ended, collected = map(int, support.succeeded(result).stdout.split())
    assert ended == count
    assert collected > 10


@in_each_mode
def test_each_child_is_reported_while_collections_are_forced(mode):
    count = 1000 if mode == "ordinary" else 300
    check_jobs(run(mode, "children", count), count)


@in_each_mode
@pytest.mark.parametrize("options", [{}, {"malloc": "mimalloc"}], ids=["libc", "mimalloc"])
def test_the_thread_pool_works_while_collections_are_forced(mode, options):
    check_jobs(run(mode, "pool", 600, **options), 600)


@in_each_mode
def test_dropped_actors_are_cleaned_up_once_and_on_their_workers(mode):
    assert support.succeeded(run(mode, "dropped-actors")).stdout == "cleaned\n"


def test_closed_standard_streams_do_not_become_the_runtimes_descriptors():
    with Process(["sh", "-c", 'exec "$0" idle <&- >&- --rts-verbose', program()]) as process:
        process.line_with("worker threads", "stderr")
        streams = [os.readlink(f"/proc/{process.process.pid}/fd/{number}") for number in (0, 1)]
        assert streams == ["/dev/null"] * 2


# ---- The exit ----


def test_a_silent_receiver_delays_the_exit_by_its_bound_and_a_second_signal_not_at_all():
    def check(mode, path, scenario, output):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            endpoint = f"--rts-otlp-endpoint=http://127.0.0.1:{silent.getsockname()[1]}"
            # Only the bound can end the wait: the export's own timeouts are off.
            env = {"OTEL_EXPORTER_OTLP_TIMEOUT": 0, "OTEL_METRIC_EXPORT_TIMEOUT": 0}
            result = support.run([path, scenario, endpoint], env=GC_MODES[mode] | env, timeout=15)
        assert (result.returncode, result.stdout) == (0, output)
        assert ("which took over 3 s" in result.stderr) == bool(output)

    path = support.build("test/rts/process_main")
    outputs = {"signal": "the step finished\n", "signal-twice": ""}
    side_by_side(check, *[(mode, path, *case) for mode in GC_MODES for case in outputs.items()])


def test_a_call_that_is_stuck_on_the_thread_pool_does_not_hold_up_the_exit(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with ready([program(), "stuck-pool", tmp_path / "fifo"]) as process:
        assert process.stop() == 0
        assert process.text("stdout").endswith("left in the buffer")


# ---- SIGQUIT ----

CYCLE = """\
Actors that await: 4
Cycle of awaits:
  Node[-11] awaits Node[-12]
  Node[-12] awaits Node[-13]
  Node[-13] awaits Node[-11]
Awaits outside cycles:
  Node[-14] awaits Node[-11]
"""


@pytest.mark.parametrize(
    ("mode", "options"), [*((mode, {}) for mode in GC_MODES), ("ordinary", {"no_threads": True})]
)
def test_a_dump_shows_a_cycle_of_awaits_and_the_program_goes_on(mode, options):
    with ready([program(**options), "deadlock"], GC_MODES[mode]) as process:
        assert "  Worker 0 is " in process.dump_with(CYCLE)
        assert process.stop() == 0


@in_each_mode
def test_a_dump_names_an_endless_step_also_while_it_holds_up_the_exit(mode):
    with ready([program(), "endless-step", 5000, "--rts-wthreads=2"], GC_MODES[mode]) as process:
        dump = process.dump_with("Actors that await: 5000\n")
        assert "Awaits outside cycles:\n  Node[-12] awaits Node[-11]\n" in dump
        assert "  and 4000 more\n" in dump
        assert "Cycle" not in dump
        process.process.send_signal(signal.SIGTERM)
        assert "runs Node[-11], in a long step" in process.dump_with("Worker 0 is not running")
        assert process.stop() == 0


@in_each_mode
def test_dumps_do_not_disturb_a_busy_program(mode):
    command = [support.build("test/faults/soak_main"), 1, 1, free_port()]
    env = GC_MODES[mode] | {"GC_MIN_BYTES_ALLOCD": "256K", "GC_ALLOC_BUDGET_PERCENT": 10}
    port = free_port()
    with Process([*command, "--rts-metrics-listen", port], env) as soak:
        eventually(lambda: get(port, "/metrics"), "the signal handlers")
        while soak.process.poll() is None:
            soak.process.send_signal(signal.SIGQUIT)
            time.sleep(0.005)
        assert soak.process.returncode == 0
        assert "END DUMP" in soak.text("stderr")
        assert "Cycle" not in soak.text("stderr")
        assert re.fullmatch(r"(\w+ (\d+) \2\n){6}", soak.text("stdout"))
