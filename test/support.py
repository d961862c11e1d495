"""What the Python tests share: building a configuration and running a program."""

import functools
import hashlib
import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD_TIMEOUT = 1800

GC_MODES = {
    "ordinary": {},
    "generational": {"GC_ENABLE_INCREMENTAL": 1, "GC_PAUSE_TIME_TARGET": 999999},
    "incremental": {"GC_ENABLE_INCREMENTAL": 1},
}


def run(command, *, env=None, cwd=None, stdin=None, timeout=60, text=True):
    """Runs a command to its end, with `env` added to the environment, and captures its output."""
    command = [str(word) for word in command]
    with subprocess.Popen(
        command,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace" if text else None,
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except BaseException as error:
            os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            stdout, stderr = process.communicate()
            fail(f"{shlex.join(command)} took over {timeout} s\n{stdout}{stderr}")
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def fail(message):
    pytest.fail(message, pytrace=False)


def skip_without_tracking(stderr):
    """Skips the test if a program has said that it cannot be in the mode that was asked for."""
    if "no way to track writes" in stderr:
        pytest.skip("this kernel tracks no writes")


def succeeded(result):
    """Returns the result of run(), or fails the test with its output."""
    if result.returncode != 0:
        status = f"{shlex.join(result.args)} ended with status {result.returncode}"
        fail(f"{status}\n{result.stdout}{result.stderr}")
    return result


def output(command, **settings):
    """The stdout of a command that must succeed."""
    return succeeded(run(command, **settings)).stdout


def option_text(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def option_flags(options):
    """-D flags for `options`, over those that `make test OPTIONS=...` gave."""
    given = dict(flag[2:].split("=", 1) for flag in os.environ.get("OPTIONS", "").split())
    return [f"-D{name}={option_text(value)}" for name, value in sorted((given | options).items())]


def prefix(options):
    """Where the configuration with these options is installed."""
    flags = " ".join(option_flags(options))
    if not flags:
        return ROOT / "zig-out"
    return ROOT / "zig-out" / "configurations" / hashlib.sha256(flags.encode()).hexdigest()[:12]


@functools.cache
def try_build(step, **options):
    """Runs one step of the build, such as "headers", and returns the result of run()."""
    command = [ROOT / "scripts/zig", "build", step, "--prefix", prefix(options)]
    return run([*command, *option_flags(options)], cwd=ROOT, timeout=BUILD_TIMEOUT)


def build(program, **options):
    """Builds a program and returns its path: build("test/gc/x_main", gc_block_size=4096)."""
    succeeded(try_build(program, **options))
    return prefix(options) / program


def c_cases(program, *cases, **options):
    """Runs cases of a C test in another configuration: c_cases("test/rts/x_test", "a", ...)."""
    for case in cases:
        output([build(program, **options), case])
