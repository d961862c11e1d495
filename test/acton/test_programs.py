"""Acton programs on our runtime, under every Acton version and in every build mode."""

import re
import signal
import socket

import pytest

import support
from telemetry_support import Process, eventually

AWAITING_ACTOR = r"project\.faults\.Polite\[-\d+\]"
AWAIT_CYCLE = rf"  ({AWAITING_ACTOR}) awaits ({AWAITING_ACTOR})\n  \2 awaits \1\n"


def test_messages_and_timers_keep_their_order(programs):
    assert programs.get_lines("ordering") == ["first", "second", "third", "last"]


def test_exceptions(programs):
    result = support.succeeded(programs.run("exceptions"))
    caught = ["caught on purpose", "finally 7"]
    assert result.stdout.splitlines() == ["unwound", *caught, *caught, "refused", "carries on 7"]
    heading = r"Unhandled exception in actor: project\.exceptions\.Worker\[-\d+\]:\n"
    assert re.fullmatch(
        rf"{heading}  ValueError: on purpose\n{heading}  project\.exceptions\.Unprintable\n",
        result.stderr,
    )


def test_the_first_exit_wins(programs, gc_mode):
    for _ in range(50):
        result = programs.run("first_exit", env=gc_mode)
        assert (result.returncode, result.stdout) == (1, "")


def test_module_constants_keep_later_objects_alive(programs, gc_mode):
    assert programs.get_lines("module_constant", env=gc_mode) == ["True made by the Zig allocator"]


def test_running_out_of_memory_names_the_largest_class(programs, gc_mode):
    result = programs.run("leak", env=gc_mode | {"GC_MAXIMUM_HEAP_SIZE": "64M"})
    assert result.returncode == 1
    assert result.stderr.count("Out of memory") == 1
    assert re.search(
        r"Largest classes:\n +\d+\.\d MiB in \d+ of project\.leak\.Link\n", result.stderr
    )


def test_dropped_actors_are_cleaned_up(programs, gc_mode):
    assert programs.get_lines("cleanup", env=gc_mode) == ["cleaned"]


def test_sockets_lose_no_byte_and_leave_no_handle(programs, gc_mode):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    # The loops hold the listener and two ends of 12 connections, and no handle that accepted one.
    # The monitor leaves out worker 0, which has them all in a build without threads.
    handles = 0 if programs.build_mode == "no-threads" else 25
    assert programs.get_lines("sockets", port, env=gc_mode) == [f"True {handles}"]


def test_a_c_extension(programs):
    result = support.succeeded(programs.run("extension", "--rts-verbose"))
    threaded = ["[1, 0, 2] True True", "there is no worker 1000"]
    output = [line for line in result.stdout.splitlines() if not line.startswith("context")]
    assert output == (["[0, 0, 0] True True"] if programs.build_mode == "no-threads" else threaded)
    assert re.search(r"WARN +extension\.ext\.c:\d+: RTS 0: extension 1\n", result.stderr)


def test_a_c_extension_reads_its_worker_context(programs):
    _, on_worker_0, on_worker_2, shared_queue_id = programs.get_lines("extension")[1].split()
    assert (on_worker_0, on_worker_2) == ("True", "True")
    # An extension returns SHARED_RQ for "no worker", so it must differ from every worker's id.
    assert int(shared_queue_id) not in range(256)


def test_a_c_extension_sends_at_once_without_a_current_actor(programs):
    assert programs.get_lines("extension")[2] == "context unbuffered first last"


def test_an_exception_in_a_module_constant_is_reported(programs):
    result = programs.run("failing_constant")
    assert result.returncode == 1
    assert result.stderr.startswith("ERROR: Unhandled exception outside an actor:\n  ValueError")


def test_an_exception_in_an_io_callback_is_reported(programs):
    result = programs.run("faults", "callback")
    report = "ERROR: Unhandled exception outside an actor:\n  ValueError: from a callback\n"
    assert (result.returncode, result.stderr) == (1, report)


def test_an_absurd_size_gets_the_whole_report(programs, gc_mode):
    result = programs.run("faults", "absurd", env=gc_mode)
    assert result.returncode == 1
    assert re.search(r"Out of memory: cannot allocate (.|\n)*Largest classes:", result.stderr)


def test_a_stack_overflow_names_the_actor(programs, gc_mode, tmp_path):
    result = programs.run("faults", "overflow", env=gc_mode | {"PATH": tmp_path}, cwd=tmp_path)
    assert result.returncode == -signal.SIGSEGV
    assert "while running actor project.faults.Diver[" in result.stderr


@pytest.mark.acton_version("0.29.1")
def test_a_dump_shows_a_cycle_of_awaits(programs):
    with Process([programs.directory / "faults", "deadlock"]) as process:
        process.line_with("ready")
        assert re.search(AWAIT_CYCLE, process.dump_with("Cycle of awaits"))


@pytest.mark.acton_version("0.33.0")
def test_sigquit_terminates_after_a_dump_that_shows_a_cycle_of_awaits(programs, tmp_path):
    def reset_sigquit():  # A shell starts background jobs with it ignored, which the runtime keeps.
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)

    def get_dump_with_cycle():  # The signal may arrive before the cycle has formed.
        command = [programs.directory / "faults", "deadlock"]
        with Process(command, cwd=tmp_path, preexec_fn=reset_sigquit) as process:
            process.line_with("ready")
            process.process.send_signal(signal.SIGQUIT)
            assert process.process.wait(60) == -signal.SIGQUIT
            dump = process.text("stderr")
        return "Cycle of awaits" in dump and dump

    assert re.search(AWAIT_CYCLE, eventually(get_dump_with_cycle, "a dump with a cycle of awaits"))


def test_arguments_workers_and_ids(programs):
    flags, workers = (
        ([], 0) if programs.build_mode == "no-threads" else (["--rts-wthreads", "3"], 3)
    )
    assert programs.get_lines("identity", "a", *flags, "b") == [f"['a', 'b'] {workers} -12"]


def test_debug_needs_a_debug_build(acton, programs):
    first_step = {"0.29.1": r"Running \$InitRoot", "0.33.0": r"Running \S+ of actor \S+main\[-12\]"}
    result = programs.run("identity", "--rts-debug")
    is_release = programs.build_mode == "release"
    assert result.returncode == (1 if is_release else 0)
    assert re.search(
        "needs a Debug build" if is_release else first_step[acton.version], result.stderr
    )
