"""Each system call of the start-up fails in turn. The program copes, or says what went wrong."""

import errno
import itertools
import os

import pytest

import support
from telemetry_support import free_port

STATUS_SKIPPED = 77


@pytest.mark.parametrize("mode", support.GC_MODES)
def test_each_system_call_fails_in_turn(mode):
    program = support.build("test/faults/startup_main")
    flags = ["--rts-wthreads=2", "--rts-metrics-listen", free_port()]
    errors = set()
    for failing in itertools.count(1):
        result = support.run([program, failing, *flags], env=support.GC_MODES[mode])
        if result.returncode == STATUS_SKIPPED:
            pytest.skip("needs seccomp's user notification")
        if not result.stdout:
            break
        call, error = map(int, result.stdout.split())
        if result.returncode != 0:
            seen = f"system call {call}, the {failing}th: {result.stderr}"
            assert (result.returncode, result.stderr.count("ERROR: ")) == (1, 1), seen
            # pthread_create() has one error for whatever has run out.
            causes = [os.strerror(error), os.strerror(errno.EAGAIN)]
            assert any(cause in result.stderr for cause in causes), seen
            errors.add(result.stderr)
    support.succeeded(result)
    for part in ["map memory", "the collector", "event loop", "start worker", "timer thread"]:
        assert any(part in error for error in errors), part


@pytest.mark.parametrize("files", range(4, 12))
def test_any_low_limit_on_open_files_is_named(files):
    command = ["sh", "-c", f'ulimit -n {files}; exec "$0"', support.build("test/rts/process_main")]
    result = support.run(command)
    assert result.returncode == 1
    assert result.stderr.startswith(f"ERROR: The limit of {files} open files")
