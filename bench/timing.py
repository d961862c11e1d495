"""Runs one workload once, checks its output, and says what it cost."""

import http.client
import mmap
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from bench.programs import BENCH, BenchError, run_tool
from bench.workloads import PORT, Workload

TIME_LIMIT_S = 300
HTTP_CONNECTIONS = 32
HTTP_LOAD_S = 3


@dataclass(frozen=True)
class Sample:
    wall_s: float = 0
    cpu_s: float = 0
    peak_mib: float = 0
    figures: tuple[float, ...] = ()  # What the workload itself measured.


@dataclass(frozen=True)
class Run:
    launcher: str
    command: list[str]
    workload: Workload
    flags: tuple[str, ...]
    settings: Mapping[str, str]

    def command_line(self, port: int) -> list[str]:
        arguments = [str(port if each == PORT else each) for each in self.workload.arguments]
        return [*self.command, *arguments, *self.flags]

    def environment(self) -> dict[str, str]:
        """Leaves out the caller's variables, which could tune any of the runtimes."""
        kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        return {**kept, **self.settings}

    def error(self, problem: str) -> BenchError:
        settings = [f"{name}={value}" for name, value in self.settings.items()]
        words = [*settings, *self.command, *map(str, self.workload.arguments), *self.flags]
        return BenchError(f"{' '.join(words)}: {problem}")

    def check_output(self, output: str) -> tuple[float, ...]:
        match = re.fullmatch(str(self.workload.output), output.strip())
        if match is None:
            raise self.error(f"printed {output.strip()!r}, not {self.workload.output!r}")
        return tuple(map(float, match.groups()))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def warm_memory(mib: float) -> None:
    """Touches and frees memory, so that the next run finds it backed.

    A hypervisor may take free pages back within seconds. Touching those again costs seconds a GiB,
    and would fall on a run or not according to what ran before it.
    """
    pages = int(mib * 2**20) // mmap.PAGESIZE
    if pages == 0:
        return
    with mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as memory:
        if sys.platform == "linux":
            with suppress(OSError):  # Huge pages only make it quicker.
                memory.madvise(mmap.MADV_HUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(pages)


def launch(run: Run) -> tuple[Sample, str]:
    """Returns the cost, and the output unchecked."""
    command = [run.launcher, str(TIME_LIMIT_S), *run.command_line(free_port())]
    result = subprocess.run(
        command, env=run.environment(), capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise run.error(f"exit status {result.returncode}\n{result.stdout}{result.stderr}")
    wall_us, cpu_us, peak_kib = map(int, result.stderr.splitlines()[-1].split())
    return Sample(wall_us / 1e6, cpu_us / 1e6, peak_kib / 1024), result.stdout


def time_program(run: Run) -> Sample:
    sample, output = launch(run)
    return replace(sample, figures=run.check_output(output))


def first_response(run: Run, server: subprocess.Popen[bytes], port: int) -> str:
    deadline = time.monotonic() + TIME_LIMIT_S
    while server.poll() is None and time.monotonic() < deadline:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIME_LIMIT_S)
        try:
            connection.request("GET", "/")
            return connection.getresponse().read().decode()
        except ConnectionRefusedError:
            time.sleep(0.01)
        finally:
            connection.close()
    raise run.error("the server did not start")


def load_server(run: Run) -> Sample:
    """The figures are requests a second, and the 99th percentile of latency in microseconds."""
    port = free_port()
    with subprocess.Popen(run.command_line(port), env=run.environment()) as server:
        try:
            run.check_output(first_response(run, server, port))
            load = ["-t1", f"-c{HTTP_CONNECTIONS}", f"-d{HTTP_LOAD_S}s"]
            report = run_tool("wrk", *load, "-s", BENCH / "wrk.lua", f"http://127.0.0.1:{port}/")
        finally:
            server.kill()
    requests, duration_us, p99_us, failures = map(float, report.splitlines()[-1].split())
    if failures > 0 or requests == 0:
        raise run.error(f"requests failed:\n{report}")
    return Sample(figures=(requests / duration_us * 1e6, p99_us))
