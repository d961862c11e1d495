"""Checks or formats the sources. Usage: lint.py [--fix] [PATH...], by default every file."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".deps" / "lint"
FLAGS = Path("zig-out/lint")
MACOS_HEADERS = ".deps/build/ziglang/lib/libc/include/any-darwin-any"
ZIG = str(ROOT / "scripts" / "zig")
VERSION_DIRECTORY = re.compile(r"/\d+\.\d+\.\d+/")
# Substitutes for the headers that Acton's build generates, with what the layer reads from them.
GENERATED_HEADERS = {
    "config.h": "",  # bsdnt's.
    "acton_gc_config.h": "#include <gc.h>\n#define ACTON_GC_MODE_GENERATIONAL 0\n",
}

Command = list[str]


def tool(name: str) -> str:
    return str(TOOLS / "bin" / name)


def source_files(paths: list[str]) -> list[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.check_output(listing, text=True).split("\0")
    return [name for name in names if Path(name).is_file()]


def is_shell(name: str) -> bool:
    return Path(name).read_bytes().startswith((b"#!/bin/sh", b"#!/bin/bash"))


def over(command: Command, files: list[str]) -> list[Command]:
    return [command + files] if files else []


def ending(files: list[str], *suffixes: str) -> list[str]:
    return [name for name in files if name.endswith(suffixes)]


def formatters(files: list[str], fix: bool) -> list[Command]:
    check = [] if fix else ["--check"]
    clang_format = [tool("clang-format"), *(["-i"] if fix else ["--dry-run", "--Werror"])]
    return [
        *over(clang_format, ending(files, ".c", ".h")),
        *over([ZIG, "fmt", *check], ending(files, ".zig", ".zon")),
        *over([tool("ruff"), "format", "--quiet", *check], ending(files, ".py")),
    ]


def select_flag_file(name: str) -> Path:
    if name.startswith(("gc/", "test/gc/")):
        return FLAGS / "collector"
    return FLAGS / ("test" if name.startswith("test/") else "other")


def tidy(name: str, *extra_flags: str) -> Command:
    flags = [*extra_flags, *select_flag_file(name).read_text().splitlines()]
    if name.endswith("_macos.c"):
        flags += ["--target=aarch64-macos", "-nostdlibinc", f"-isystem{MACOS_HEADERS}"]
    return [tool("clang-tidy"), "--quiet", name, "--", *flags]


def find_distribution(version: str) -> Path | None:
    """The distribution of `acton-VERSION` or `acton` on PATH, whichever reports `version`."""
    for compiler in filter(None, map(shutil.which, [f"acton-{version}", "acton"])):
        if subprocess.check_output([compiler, "version"], text=True).strip() == version:
            return Path(compiler).resolve().parent.parent
    return None


def flatten_path(name: str, version: str) -> str | None:
    """The path of a file of base/ in a distribution of `version`; None if it is for another."""
    flattened = name.replace(f"/{version}/", "/")
    return None if VERSION_DIRECTORY.search(flattened) else flattened


def assemble_layer(version: str, distribution: Path) -> list[str]:
    """Lays out base/ as in a distribution, below FLAGS/version, and returns its include flags.

    Acton's headers include ours by relative paths, so they must be in one tree.
    """
    root = FLAGS / version
    base = root / "base"
    shutil.rmtree(base, ignore_errors=True)
    for name in source_files(["base"]):
        if flattened := flatten_path(name, version):
            (root / flattened).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(name, root / flattened)
    for directory in ["builtin", "out/types"]:
        shutil.copytree(distribution / "base" / directory, base / directory)
    (root / "backend").unlink(missing_ok=True)
    (root / "backend").symlink_to(distribution / "backend")
    (base / "bsdnt").symlink_to(distribution / "deps/libbsdnt")
    (base / "gc").symlink_to(ROOT / ".deps/bdwgc-patched/include")
    (base / "uuid").symlink_to(distribution / "deps/libuuid/src")
    for name, text in GENERATED_HEADERS.items():
        (base / name).write_text(text)
    # Acton's headers declare many functions twice.
    (base / ".clang-tidy").write_text(
        "InheritParentConfig: true\nChecks: -readability-*-declaration*\n"
        "ExcludeHeaderFilterRegex: /(builtin|out|backend)/\n"
    )
    libraries = [distribution / "deps" / name / "include" for name in ["libxml2", "tlsuv"]]
    return [f"-isystem{path}" for path in [root / "include", base, *libraries]]


def tidy_acton_layer(names: list[str], version: str) -> list[Command]:
    paths = [path for name in names if (path := flatten_path(name, version))]
    if not paths:
        return []
    distribution = find_distribution(version)
    if not distribution:
        print(f"clang-tidy skips the layer for Acton {version}, which is not on PATH")
        return []
    flags = ["-DACTON_THREADS", *assemble_layer(version, distribution)]
    return [tidy(str(FLAGS / version / path), *flags) for path in paths]


def clang_tidy(files: list[str]) -> list[Command]:
    # An .ext.c file is no program by itself: Acton includes it in the C that it generates.
    names = [name for name in ending(files, ".c") if not name.endswith(".ext.c")]
    if sys.platform != "linux":
        names = [name for name in names if not name.endswith("_linux.c")]
    if names:
        subprocess.run([ZIG, "build", "lint-flags"], check=True)
    layer = [name for name in names if name.startswith("base/")]
    commands = [tidy(name) for name in names if name not in layer]
    for directory in sorted(Path("build/acton").glob("*.*.*")):
        commands += tidy_acton_layer(layer, directory.name)
    return commands


def analysers(files: list[str]) -> list[Command]:
    python = ending(files, ".py")
    return [
        *over([tool("ruff"), "check", "--quiet"], python),
        *over([tool("mypy")], [name for name in python if not name.startswith("test/")]),
        *over([tool("shellcheck")], [name for name in files if is_shell(name)]),
        *clang_tidy(files),
    ]


def passes(command: Command) -> bool:
    environment = {**os.environ, "PYTHONPATH": str(TOOLS)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{Path(command[0]).name} failed:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def main() -> None:
    os.chdir(ROOT)
    subprocess.run([sys.executable, "scripts/setup.py", "build", "lint"], check=True)
    fix = "--fix" in sys.argv
    files = source_files([argument for argument in sys.argv[1:] if argument != "--fix"])
    commands = formatters(files, fix) + ([] if fix else analysers(files))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, commands))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
