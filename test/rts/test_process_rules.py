"""The rules that a language sets for the process: flags, stacks, signals and cleanup at exit."""

import contextlib
import os
import pty
import re
import resource
import signal
import subprocess
import sys
import termios

import pytest

import support

STOP_STATUS = 3
TERMINATED = "children terminated\n"
NO_DEBUGGER = {"PATH": "/nonexistent"}


def build_program():
    return support.build("test/rts/process_rules_main")


def run_program(*arguments, shell_setup="", **settings):
    script = f'ulimit -c 0\n{shell_setup}\nexec "$0" "$@"'
    return support.run(["/bin/sh", "-ec", script, build_program(), *arguments], **settings)


def reset_child_process():
    """Disables core dumps, and undoes what nohup or a background job makes a process inherit."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in [signal.SIGHUP, signal.SIGQUIT]:
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def start_program(*arguments, env=NO_DEBUGGER, **streams):
    """Yields the running program, and kills its process group afterwards."""
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(
        [build_program(), *arguments],
        env=os.environ | env,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=reset_child_process,
        **streams,
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def terminal():
    leader, follower = pty.openpty()
    yield follower
    os.close(leader)
    os.close(follower)


def is_echo_enabled(terminal):
    return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)


def write_debugger(directory, name, commands):
    """Returns an environment in which `name` is the only program on PATH."""
    (directory / name).write_text(f'#!/bin/sh\necho "mock {name} $*"\n{commands}\n')
    (directory / name).chmod(0o755)
    return {"PATH": str(directory)}


# ---- Exits ----


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        ("return", STOP_STATUS),
        ("exit", STOP_STATUS),
        ("exit-timeout", STOP_STATUS),
        ("fork", STOP_STATUS),
        ("fatal", 1),
        ("collector-error", 70),
        ("out-of-memory", 1),
        ("unchecked-allocation", 1),
        ("abort-after-failed-allocation", -signal.SIGABRT),
        ("second-sigterm", 0),
        ("second-sigint", 0),
        ("sighup", -signal.SIGHUP),
        ("sigquit", -signal.SIGQUIT),
        ("abort", -signal.SIGABRT),
        ("segfault", -signal.SIGSEGV),
        ("segfault-with-lock", -signal.SIGSEGV),
        ("segfault --rts-no-bt", -signal.SIGSEGV),
        ("segfault --rts-bt-dbg", -signal.SIGSEGV),
    ],
)
def test_each_exit_restores_the_terminal_and_terminates_children_once(
    terminal, arguments, expected_status
):
    with start_program(*arguments.split(), stdin=terminal) as process:
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (expected_status, TERMINATED), stderr
    assert is_echo_enabled(terminal)


def test_a_terminal_change_that_the_language_does_not_declare_is_kept(terminal):
    with start_program("undeclared-terminal-change", stdin=terminal) as process:
        assert process.wait(timeout=60) == STOP_STATUS
    assert not is_echo_enabled(terminal)


def test_a_background_process_does_not_restore_the_terminal(terminal):
    # With SIGTTOU ignored, the kernel lets a background process change the settings.
    session_leader = """
import fcntl, os, signal, subprocess, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGTTOU, signal.SIG_IGN)
status = subprocess.call(sys.argv[1:], preexec_fn=os.setpgrp)
print(status, bool(termios.tcgetattr(0)[3] & termios.ECHO))
"""
    command = [sys.executable, "-c", session_leader, build_program(), "return"]
    stdout = subprocess.check_output(
        command, stdin=terminal, start_new_session=True, text=True, timeout=60
    )
    assert stdout == f"{TERMINATED}{STOP_STATUS} False\n"


# ---- Signals ----


@pytest.mark.parametrize(("mode", "has_dump"), [("block", True), ("block-with-lock", False)])
def test_sigquit_terminates_with_or_without_the_dump(mode, has_dump):
    with start_program(mode) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGQUIT)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (-signal.SIGQUIT, TERMINATED)
    assert bool(re.search(r"runs Probe\[-11\].*END DUMP", stderr, re.DOTALL)) == has_dump


def test_sighup_and_sigquit_stay_ignored():
    result = run_program("ignored-signals", shell_setup="trap '' HUP QUIT")
    assert (result.returncode, result.stderr) == (STOP_STATUS, "")


# ---- Crash reports ----


def test_the_report_says_when_there_is_no_debugger():
    lines = run_program("segfault", env=NO_DEBUGGER).stderr.strip().splitlines()
    assert lines[0] == f"ERROR: This is the automatic crash handler for {build_program()}"
    assert "Unable to get detailed backtrace using lldb or gdb" in lines
    assert lines[-1] == "NOTE: include the backtrace printed above between -- 8< -- lines"


def test_use_of_a_failed_allocation_is_reported_as_out_of_memory(gc_mode):
    result = run_program("unchecked-allocation", env=gc_mode)
    support.skip_without_tracking(result.stderr)
    assert result.returncode == 1
    assert result.stderr.startswith(f"ERROR: Out of memory: cannot allocate {2**63 - 1} bytes.\n")
    assert "segmentation fault" not in result.stderr


def test_no_report_is_printed_on_request():
    assert run_program("segfault", "--rts-no-bt").stderr == ""


def test_sigterm_ends_a_report_with_the_signal_of_the_crash(tmp_path):
    environment = write_debugger(tmp_path, "lldb", "exec /bin/sleep 1000")
    with start_program("segfault", env=environment) as process:
        assert any(line.startswith("mock lldb") for line in process.stderr)
        process.terminate()
        # This returns only once the debugger, which shares the pipes, has exited too.
        stdout, _ = process.communicate(timeout=20)
    assert (process.returncode, stdout) == (-signal.SIGSEGV, TERMINATED)


def test_a_hung_debugger_and_a_blocked_report_time_out(tmp_path):
    """Both in one test, so that the two timeouts run concurrently."""
    # As a real debugger does, the mock stops the process whose id is its second argument.
    environment = write_debugger(tmp_path, "lldb", "kill -STOP $2; exec /bin/sleep 1000")
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while os.write(writer, bytes(4096)):
            pass
    os.set_blocking(writer, True)

    with contextlib.ExitStack() as programs:
        debugged = programs.enter_context(start_program("segfault", env=environment))
        blocked = programs.enter_context(start_program("segfault", stderr=writer))
        assert "\nStopped the debugger after 30 seconds\n" in debugged.communicate(timeout=90)[1]
        assert blocked.communicate(timeout=90)[0] == TERMINATED
    assert debugged.returncode == blocked.returncode == -signal.SIGSEGV
    os.close(reader)
    os.close(writer)


# ---- Flags and stacks ----


@pytest.mark.parametrize(
    ("arguments", "expected_lines"),
    [
        (["--rts-extra"], ["extra flag"]),
        (["--rts-extra=0", "--rts-verbose=1"], ["--rts-extra=0", "--rts-verbose=1"]),
        (["--rts-host", "--rts-extra"], []),
    ],
)
def test_flags_of_the_language_and_lenient_parsing(arguments, expected_lines):
    result = run_program("return", *arguments)
    assert (result.returncode, result.stderr) == (STOP_STATUS, "")
    assert result.stdout.splitlines() == [*expected_lines, TERMINATED.strip()]


def test_help_lists_the_flags_of_the_language():
    assert "--rts-extra " in run_program("--rts-help").stdout


def test_a_database_flag_without_effect_logs_a_warning_but_a_server_is_an_error():
    result = run_program("return", "--rts-host=node", "--rts-verbose")
    assert result.returncode == STOP_STATUS
    assert re.search(r"WARN .*--rts-host has no effect without --rts-ddb-host", result.stderr)
    result = run_program("return", "--rts-ddb-host=localhost")
    assert result.returncode == 1
    assert "--rts-ddb-host needs database support" in result.stderr


@pytest.mark.skipif(
    resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY,
    reason="the stack has a hard limit",
)
@pytest.mark.parametrize(
    ("limit_kib", "expected_mib"),
    [(8192, 16), (32768, 32), (2**21, 64), (2**32, 64), (2**54 - 2, 64), ("unlimited", 16)],
)
def test_worker_stacks_follow_the_limit_and_all_other_threads_start(
    tmp_path, gc_mode, limit_kib, expected_mib
):
    result = run_program(
        "stacks",
        f"--rts-mon-log-path={tmp_path}/log",
        shell_setup=f"ulimit -s {limit_kib}",
        env=gc_mode | {"GC_MARKERS": 2},
    )
    support.skip_without_tracking(result.stderr)
    assert (result.returncode, result.stderr) == (STOP_STATUS, "")
    assert result.stdout == f"{expected_mib} {expected_mib}\n{TERMINATED}"
