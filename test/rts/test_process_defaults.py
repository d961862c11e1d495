"""The runtime seen from outside: flags, the log, signals, limits and crashes."""

import os
import pty
import re
import shutil
import signal
import subprocess
import termios

import pytest

import support

STOPPED = 3


def program(**options):
    return support.build("test/rts/process_main", **options)


def run(*arguments, **settings):
    return support.run([program(), *arguments], **settings)


def run_in_shell(set_up, *arguments, **settings):
    return support.run(["sh", "-c", f'{set_up} "$0" "$@"', program(), *arguments], **settings)


def test_flags_are_taken_out_up_to_two_dashes():
    passed = ["a", "--b", "--rts-unknown", "--rts-verbosely", "--", "--rts-help"]
    result = run("--rts-wthreads", "2", "echo", *passed[:2], "--rts-no-bt", *passed[2:])
    assert (result.returncode, result.stdout.split(), result.stderr) == (STOPPED, passed, "")


@pytest.mark.parametrize("flag", [["--rts-wthreads=7"], ["--rts-wthreads", "7"]])
def test_worker_count_is_logged(flag):
    result = run("workers", "--rts-verbose", *flag)
    assert result.stdout == "7\n"
    assert re.search(r"INFO +options\.c:\d+: RTS -?\d+: .*Using 7 worker threads", result.stderr)


@pytest.mark.parametrize("value", ["0", "-1", "abc", "", "4x", " 4"])
def test_a_malformed_worker_count_names_the_flag(value):
    result = run(f"--rts-wthreads={value}")
    expected = f"ERROR: --rts-wthreads requires a whole number of at least 1, got '{value}'.\n"
    assert (result.returncode, result.stderr) == (1, expected)


@pytest.mark.parametrize("value", ["256", "9" * 30])
def test_an_excessive_worker_count_names_the_maximum(value):
    result = run(f"--rts-wthreads={value}")
    assert result.returncode == 1
    assert result.stderr.startswith("ERROR: Maximum of 255 worker threads supported.\nHINT: ")


@pytest.mark.parametrize(
    ("flag", "error"),
    [
        ("--rts-wthreads", "ERROR: --rts-wthreads requires an argument.\n"),
        ("--rts-verbose=1", "ERROR: --rts-verbose takes no argument.\n"),
    ],
)
def test_a_missing_or_surplus_value(flag, error):
    result = run(flag)
    assert (result.returncode, result.stderr) == (1, error)


@pytest.mark.parametrize(
    "name", ["ddb-host", "ddb-port", "ddb-replication", "host", "node-id", "rack-id", "dc-id"]
)
def test_database_flags_are_refused_with_a_hint(name):
    result = run(f"--rts-{name}=1")
    assert result.returncode == 1
    assert re.fullmatch(rf"ERROR: --rts-{name} needs database support.*\nHINT: .*\n", result.stderr)


def test_help_and_the_manual_list_the_same_flags():
    result = run("--rts-help")
    assert result.returncode == 0
    manual = (support.ROOT / "docs/flags.md").read_text()
    flag = r"--rts-[a-z]+(?:-[a-z]+)*"
    acton_flags = {"--rts-perf"}
    assert set(re.findall(flag, result.stdout)) | acton_flags == set(re.findall(flag, manual))


def test_the_log_goes_to_a_file_and_to_stderr_on_request(tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    assert run(f"--rts-log-path={log}").stderr == ""
    assert "worker threads" in log.read_text()
    assert "old" not in log.read_text()
    assert "worker threads" in run(f"--rts-log-path={log}", "--rts-log-stderr").stderr

    result = run(f"--rts-log-path={tmp_path}/missing/log")
    assert result.returncode == 1
    assert "missing/log: No such file or directory" in result.stderr


def test_debug_traces_steps(tmp_path):
    trace = "Running act of actor Probe[-11]"
    assert trace in run("--rts-debug").stderr
    run(f"--rts-log-path={tmp_path}/log")
    assert trace not in (tmp_path / "log").read_text()


def test_one_cpu_still_gets_four_workers():
    cpu = min(os.sched_getaffinity(0))
    result = run_in_shell(f"taskset -c {cpu}", "workers", "--rts-verbose")
    assert result.stdout == "4\n"
    assert "Detected 1 CPUs" in result.stderr


def test_the_open_file_limit_is_raised(gc_mode):
    limits = "ulimit -Sn 256; ulimit -Hn 4096; exec"
    result = run_in_shell(limits, "files", "--rts-wthreads=255", env=gc_mode)
    assert (result.returncode, result.stdout) == (STOPPED, "4096\n")


def test_too_few_files_is_one_clear_error(gc_mode):
    result = run_in_shell("ulimit -n 64; exec", "--rts-wthreads=255", env=gc_mode)
    support.skip_without_tracking(result.stderr)
    assert result.returncode == 1
    assert re.fullmatch(r"ERROR: The limit of 64 open files .*\nHINT: .*\n", result.stderr)


def test_a_signal_lets_the_step_finish_and_a_second_does_not():
    once, twice = run("signal"), run("signal-twice")
    assert (once.returncode, once.stdout) == (0, "the step finished\n")
    assert (twice.returncode, twice.stdout) == (0, "")


@pytest.mark.parametrize(("mode", "status"), [("raw", STOPPED), ("raw-sighup", -signal.SIGHUP)])
def test_the_terminal_is_restored(mode, status):
    leader, follower = pty.openpty()
    before = termios.tcgetattr(follower)
    assert subprocess.run([program(), mode], stdin=follower, timeout=60).returncode == status
    assert termios.tcgetattr(follower) == before
    os.close(leader)
    os.close(follower)


def test_a_short_program_exits_every_time(gc_mode):
    loop = 'for i in $(seq 1000); do "$0"; [ $? = 3 ] || exit 1; done'
    support.output(["sh", "-c", loop, program()], env=gc_mode, timeout=600)


@pytest.fixture
def mock_debugger(tmp_path):
    """A PATH with only a gdb that prints its arguments."""
    (tmp_path / "gdb").write_text('#!/bin/sh\necho "mock gdb $*" >&2\n')
    (tmp_path / "gdb").chmod(0o755)
    return {"PATH": tmp_path}


@pytest.mark.parametrize(
    ("mode", "killer", "words"),
    [("abort", signal.SIGABRT, "abort"), ("overflow", signal.SIGSEGV, "segmentation fault")],
)
def test_a_crash_names_the_actor_and_keeps_its_signal(
    mock_debugger, tmp_path, gc_mode, mode, killer, words
):
    result = run(mode, env=mock_debugger | gc_mode, cwd=tmp_path)
    assert result.returncode == -killer
    assert f"ERROR: {words} in {program()}, while running actor Probe[-11]" in result.stderr
    assert re.search(r"BACKTRACE -+\n(addr2line .*\n)?mock gdb .*--batch.* -p \d+", result.stderr)


@pytest.mark.skipif(not shutil.which("addr2line"), reason="needs addr2line")
@pytest.mark.parametrize(
    ("mode", "function"), [("abort", "rts_run_slice"), ("overflow", "recurse")]
)
def test_a_crash_without_a_debugger_still_gives_a_backtrace(tmp_path, mode, function):
    report = run(mode, env={"PATH": tmp_path}, cwd=tmp_path).stderr
    (command,) = re.findall(r"^addr2line .*", report, re.MULTILINE)
    assert function in support.output(command.split())


def test_crash_flags(mock_debugger, tmp_path):
    silent = run("abort", "--rts-no-bt", env=mock_debugger, cwd=tmp_path)
    assert (silent.returncode, silent.stderr) == (-signal.SIGABRT, "")
    debugged = run("abort", "--rts-bt-dbg", env=mock_debugger, cwd=tmp_path)
    assert debugged.returncode == 0
    assert re.search(r"mock gdb -q -n -p \d+\n", debugged.stderr)


def test_without_threads():
    alone = program(no_threads=True)
    assert support.run([alone, "workers"]).stdout == "0\n"
    refused = support.run([alone, "--rts-wthreads=2"])
    assert refused.returncode == 1
    assert "--rts-wthreads has no effect in a build without threads" in refused.stderr


@pytest.mark.parametrize("name", ["message", "await", "timer", "worker", "fairness", "stats"])
def test_cases_without_threads(name):
    source = (support.ROOT / f"test/rts/{name}_test.c").read_text()
    cases = re.findall(r"^TEST\((\w+)\) \{\n(?!    NEEDS_THREADS)", source, re.MULTILINE)
    support.c_cases(f"test/rts/{name}_test", *cases, no_threads=True)


def test_the_example_runs():
    report = support.output([support.build("examples/fleet"), "200", "0.3"])
    sent, received = re.search(r"(\d+) readings sent.*?(\d+) received", report, re.DOTALL).groups()
    assert int(sent) == int(received) > 0
    assert re.search(r"mode +ordinary", report)
