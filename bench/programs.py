"""Builds the workloads for each system. Builds are kept, and each tool redoes only what changed."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Collection
from enum import Enum
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
ZIG = ROOT / "scripts" / "zig"
LAUNCHER = "bench/measure_main"
ACTON_VERSION = "0.33.0"  # Of both stock Acton and the distribution that gets our runtime.

# Acton requires the CRC-32 of the name in the fingerprint's upper half.
BUILD_ACT = 'name = "workloads"\nfingerprint = 0xdccb6415c87d4cd8\n'
DISPATCHER = "dispatcher"
STANDALONE_PROGRAMS = {"hello"}  # Its start-up must not include the other programs' modules.


class BenchError(Exception):
    """A build failed, or a run did not give the right result."""


class System(Enum):
    """What a workload runs on. The value is its name on the command line."""

    ACTON = "acton"  # Acton on our runtime.
    STOCK_ACTON = "stock-acton"
    C = "c"  # C on our library.
    PLAIN_C = "plain-c"  # The same without huge pages and inline allocation.
    STOCK_BDWGC = "stock-bdwgc"
    GO = "go"
    ERLANG = "erlang"


C_SUFFIXES = {System.C: "main", System.PLAIN_C: "plain", System.STOCK_BDWGC: "stock"}

ACTON_SYSTEMS = {System.ACTON, System.STOCK_ACTON}

# Peers that are skipped if these tools are missing.
TOOLS = {
    System.GO: ["go"],
    System.ERLANG: ["erlc", "erl"],
}


def run_tool(*command: str | Path, directory: Path = ROOT) -> str:
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        line = " ".join(map(str, command))
        raise BenchError(f"{line} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout.strip()


def zig_step(system: System, program: str) -> str:
    """The name of a C workload's build step, which is also its path below the prefix."""
    directory = "bench/gc" if (BENCH / "gc" / f"{program}_main.c").exists() else "bench/c"
    return f"{directory}/{program}_{C_SUFFIXES[system]}"


def find_stock_acton() -> Path:
    """The stock compiler: `acton` on PATH or, if that has our runtime, the one it was made from."""
    requirement = f"the Acton benchmarks require stock Acton {ACTON_VERSION} as `acton` on PATH"
    path = shutil.which("acton")
    if path is None:
        raise BenchError(f"{requirement}, and there is none")
    compiler = Path(path).resolve()
    origin = compiler.parents[1] / "acton-rts.origin"
    if origin.exists():
        compiler = Path(origin.read_text(), "bin", "acton")
    version = run_tool(compiler, "version")
    if version.split(".")[:3] != ACTON_VERSION.split("."):
        raise BenchError(f"{requirement}, but {compiler} has version {version}")
    return compiler


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def generate_dispatcher(programs: Collection[str]) -> str:
    """The source of a program that runs the one of `programs` that its argv[0] names."""
    lines = [
        *(f"import {program}" for program in programs),
        "actor main(env):",
        "    var workload: ?Actor = None",
        "    action def __startup__():",
        '        name = env.argv[0].split("/")[-1]',
    ]
    for program in programs:
        lines += [
            f'        if name == "{program}":',
            f"            workload = {program}.Workload(env)",
        ]
    return "\n".join(lines) + "\n"


def build_acton(compiler: Path, project: Path, programs: Collection[str]) -> None:
    """Builds `programs` in one project, and links to each from `project`/bin.

    Link-time optimization takes half a minute for each executable, so the workloads share one.
    """
    for directory in ("src", "bin"):
        (project / directory).mkdir(exist_ok=True)
    write_if_changed(project / "Build.act", BUILD_ACT)
    executables = {}
    for source in sorted((BENCH / "acton").glob("*.act")):
        text, executable = source.read_text(), source.stem
        if source.stem not in STANDALONE_PROGRAMS:
            # Acton links an executable for every imported module that has an actor `main`.
            text = text.replace("actor main(env):", "actor Workload(env: Env):")
            executable = DISPATCHER
        write_if_changed(project / "src" / source.name, text)
        executables[source.stem] = executable
    dispatched = [program for program in executables if program not in STANDALONE_PROGRAMS]
    write_if_changed(project / "src" / f"{DISPATCHER}.act", generate_dispatcher(dispatched))
    # One invocation each: an executable is linked again if any module of its invocation changes.
    for executable in sorted({executables[program] for program in programs}):
        run_tool(compiler, "build", "--fast", f"src/{executable}.act", directory=project)
    for program in programs:
        (project / "bin" / program).unlink(missing_ok=True)
        (project / "bin" / program).symlink_to(Path("..", "out", "bin", executables[program]))


class Programs:
    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.launcher = cache / LAUNCHER

    def command(self, system: System, program: str) -> list[str]:
        """The start of a command line; the workload's arguments follow it."""
        home = self.cache / system.value
        if system in C_SUFFIXES:
            return [str(home / zig_step(system, program))]
        if system is System.GO:
            return [str(home / "peers"), program]
        if system is System.ERLANG:
            more_processes = ["+P", "2000000"] if program == "spawn" else []
            call = ["-run", "peers", "main", program]
            return ["erl", *more_processes, "-noshell", "-pa", str(home), *call]
        return [str(home / "bin" / program)]

    def build_launcher(self) -> None:
        run_tool(ZIG, "build", LAUNCHER, "--prefix", self.cache)

    def build(self, system: System, programs: Collection[str]) -> None:
        home = self.cache / system.value
        home.mkdir(parents=True, exist_ok=True)
        if system in C_SUFFIXES:
            steps = [zig_step(system, program) for program in programs]
            no_huge_pages = system is System.PLAIN_C and sys.platform == "linux"
            options = ["-Dgc_disable_thp=true"] if no_huge_pages else []
            run_tool(ZIG, "build", *steps, "--prefix", home, *options)
        elif system is System.GO:
            run_tool("go", "build", "-o", home / "peers", ".", directory=BENCH / "go")
        elif system is System.ERLANG:
            run_tool("erlc", "-o", home, BENCH / "erlang" / "peers.erl")
        elif system is System.STOCK_ACTON:
            build_acton(find_stock_acton(), home, programs)
        else:
            build_acton(self._install_runtime(), home, programs)

    def _install_runtime(self) -> Path:
        """Installs our runtime over a copy of the Acton on PATH, and returns the new compiler."""
        run_tool(ZIG, "build")
        distribution = self.cache / "distribution"
        run_tool(ROOT / "zig-out" / "bin" / "acton-rts", "install", "--to", distribution)
        return distribution / "bin" / "acton"
