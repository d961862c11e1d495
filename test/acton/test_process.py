"""The process under Acton 0.33.0: env.rts, signals, the terminal and child processes."""

import contextlib
import os
import pty
import resource
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

import support

pytestmark = pytest.mark.acton_version("0.33.0")


@pytest.fixture(scope="module")
def executables(acton):
    return acton.build_directory(Path(__file__).with_name("process_programs"))


def query_runtime(executables, *flags, **variables):
    """Runs env_rts, which also asserts by itself, and returns what it prints as a dictionary."""
    script = 'ulimit -S -s 8192 && ulimit -n 500 && exec "$0" --rts-wthreads=2 "$@"'
    stdout = support.output(["sh", "-c", script, executables / "env_rts", *flags], env=variables)
    return dict(line.split(" ", 1) for line in stdout.splitlines())


def test_env_rts_reports_the_settings_in_effect(executables):
    variables = {
        "GC_MARKERS": 1,
        "GC_ALLOC_BUDGET_PERCENT": 150,
        "GC_MEMORY_LIMIT": "256M",
        "GC_HEAP_CEILING_PERCENT": 60,
    }
    assert query_runtime(executables, **variables) == {
        "mode": "ordinary",
        "backend": "none",
        "pause_target_ms": "None",
        "markers": "1",
        "alloc_budget_percent": "150",
        "memory_limit": str(256 << 20),
        "heap_ceiling_percent": "60",
        "perf_status": "not enabled at process start",
        "has_cycles": "False",
        "descriptor_limit": "500",
        "worker_names": "main,Worker 1,Worker 2",
        "stack_mib": "8,16,16",
        "workers_with_wakeup_handle": "3",
    }


def test_env_rts_reports_a_fractional_pause_target(executables):
    values = query_runtime(executables, ACTON_GC_MODE="generational", ACTON_GC_PAUSE_MS=2.5)
    assert (values["backend"], values["pause_target_ms"]) == ("manual", "2.5")


def test_rts_perf_opens_the_counters_or_gives_the_reason(executables):
    values = query_runtime(executables, "--rts-perf")
    assert (values["perf_status"], values["has_cycles"]) in [
        ("available", "True"),
        ("permission denied", "False"),
        ("not supported by this system", "False"),
    ]


def reset_child_process():
    """Disables core dumps, and undoes what nohup or a background job makes a process inherit."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in [signal.SIGHUP, signal.SIGQUIT]:
        signal.signal(number, signal.SIG_DFL)


def wait_for_file(path, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} does not exist after {timeout_seconds} s"
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("signal_number", "expected_status", "expected_report"),
    [
        (None, 3, ""),
        (signal.SIGINT, 0, ""),
        (signal.SIGTERM, 0, ""),
        (signal.SIGHUP, -signal.SIGHUP, ""),
        (signal.SIGQUIT, -signal.SIGQUIT, "END DUMP"),
        (signal.SIGSEGV, -signal.SIGSEGV, "END BACKTRACE"),
    ],
)
def test_each_exit_terminates_the_child_and_restores_the_terminal(
    executables, tmp_path, signal_number, expected_status, expected_report
):
    marker_path = tmp_path / "terminated"
    leader, follower = pty.openpty()
    initial_settings = termios.tcgetattr(follower)
    with subprocess.Popen(
        [executables / "parent", "wait" if signal_number else "exit", marker_path],
        env={"PATH": "/nonexistent"},  # Keeps the crash report from starting a debugger.
        stdin=follower,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=reset_child_process,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            if signal_number:
                assert termios.tcgetattr(follower) != initial_settings
                process.send_signal(signal_number)
            _, stderr = process.communicate(timeout=60)
            assert process.returncode == expected_status, stderr
            assert expected_report in stderr
            assert termios.tcgetattr(follower) == initial_settings
            wait_for_file(marker_path)
        finally:
            os.close(leader)
            os.close(follower)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
