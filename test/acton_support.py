"""Builds Acton programs on our runtime. The `acton` fixture of conftest.py supplies an `Acton`."""

import contextlib
import fcntl
import functools
import hashlib
import json
import shutil
import zlib
from pathlib import Path

import pytest

import support

VERSIONS = ("0.33.0", "0.29.1")


@contextlib.contextmanager
def lock_directory(directory):
    """Excludes other test processes from `directory`, which need not exist."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with open(directory.with_name(f"{directory.name}.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@functools.cache
def find_stock_compiler(version):
    """The path of `acton-VERSION` or `acton` on PATH if it reports `version`, otherwise None."""
    for path in filter(None, map(shutil.which, [f"acton-{version}", "acton"])):
        if support.output([path, "version"]).strip() == version:
            return Path(path).resolve()
    return None


@functools.cache
def get_acton(version):
    """The `Acton` of `version`. Skips the calling test if that version is not installed."""
    stock_compiler = find_stock_compiler(version)
    if not stock_compiler:
        pytest.skip(f"neither acton nor acton-{version} on PATH is Acton {version}")
    return Acton(version, stock_compiler)


def write_project(directory, name, modules, *, build_options=None, build_act=""):
    """Writes a project. `modules` maps file names in src/ to text; `build_act` is appended."""
    (directory / "src").mkdir(parents=True, exist_ok=True)
    for file_name, text in modules.items():
        (directory / "src" / file_name).write_text(text)
    lines = [f'name = "{name}"', f"fingerprint = {zlib.crc32(name.encode()) << 32 | 1:#018x}"]
    if build_options:
        texts = {key: support.option_text(value) for key, value in build_options.items()}
        lines.append(f"build_options = {json.dumps(texts)}")
    (directory / "Build.act").write_text("\n".join([*lines, build_act]))
    return directory


class Acton:
    """One Acton version: its stock compiler, and a distribution of it that uses our runtime."""

    def __init__(self, version, stock_compiler):
        self.version = version
        self.stock_compiler = stock_compiler
        self.output_directory = support.ROOT / "zig-out" / f"acton-{version}"
        self.distribution = self.output_directory / "distribution"
        self._program_cache = self.output_directory / "programs"
        self._failures = {}

    def _run_once(self, key, function):
        """Calls `function`, unless it has failed under `key`: then the test fails as it did."""
        if key in self._failures:
            support.fail(self._failures[key])
        try:
            function()
        except pytest.fail.Exception as failure:
            self._failures[key] = failure.msg
            raise

    def _update_distribution(self):
        tool = support.build("bin/acton-rts")
        payload = tool.parent.parent / "share/acton-rts"
        digest = hashlib.sha256(bytes(self.stock_compiler))
        for path in [tool, *sorted(filter(Path.is_file, payload.rglob("*")))]:
            digest.update(bytes(path) + path.read_bytes())

        stamp = self.distribution / "payload.sha256"
        with lock_directory(self.distribution):
            if stamp.exists() and stamp.read_text() == digest.hexdigest():
                return
            shutil.rmtree(self._program_cache, ignore_errors=True)
            paths = ["--from", self.stock_compiler.parent.parent, "--to", self.distribution]
            command = [tool, "install", *paths, "--no-self-check"]
            support.output(command, timeout=support.BUILD_TIMEOUT)
            stamp.write_text(digest.hexdigest())

    @functools.cached_property
    def compiler(self):
        """The compiler of `distribution`, which is first installed if it is out of date."""
        self._run_once("install", self._update_distribution)
        return self.distribution / "bin/acton"

    def run_compiler(self, directory, *arguments, env=None):
        """Runs `compiler` in `directory`, and returns the result of support.run()."""
        command = [self.compiler, *arguments]
        return support.run(command, cwd=directory, env=env, timeout=support.BUILD_TIMEOUT)

    @contextlib.contextmanager
    def use_empty_project(self):
        """Yields the project directory, emptied. Zig's cache is keyed by path, so tests share it."""
        directory = self.output_directory / "project"
        with lock_directory(directory):
            shutil.rmtree(directory, ignore_errors=True)
            yield directory

    def read_modules(self, directory, name="*"):
        """Maps file names to text for the .act and .ext.c files of `name`, a glob pattern.

        A file in `directory`/VERSION overrides the file of the same name in `directory`.
        """
        return {
            path.name: path.read_text()
            for parent in [directory, directory / self.version]
            for suffix in ["act", "ext.c"]
            for path in sorted(parent.glob(f"{name}.{suffix}"))
        }

    def build_modules(self, modules, *flags, name="project", **project_settings):
        """Builds `modules` as one project, and returns the directory of its executables.

        The result is cached by content until the distribution changes. `project_settings` are the
        keyword arguments of write_project().
        """
        assert modules, "there are no modules to build"
        command = [self.compiler, "build", *flags]
        inputs = json.dumps([modules, flags, name, project_settings], sort_keys=True)
        executables = self._program_cache / hashlib.sha256(inputs.encode()).hexdigest()[:12]

        def build_project():
            with self.use_empty_project() as project:
                if executables.exists():  # Another test process built it while this one waited.
                    return
                write_project(project, name, modules, **project_settings)
                support.output(command, cwd=project, timeout=support.BUILD_TIMEOUT)
                self._program_cache.mkdir(exist_ok=True)
                (project / "out/bin").rename(executables)

        if not executables.exists():
            self._run_once(executables, build_project)
        return executables

    def build_directory(self, directory, *flags, **project_settings):
        """Builds every program of `directory` with build_modules()."""
        return self.build_modules(self.read_modules(directory), *flags, **project_settings)

    def build_program(self, source, *flags, **project_settings):
        """Builds one program, from text or from the Path DIRECTORY/NAME.act; returns its path."""
        if isinstance(source, Path):
            name, modules = source.stem, self.read_modules(source.parent, source.stem)
        else:
            name, modules = "program", {"program.act": source}
        return self.build_modules(modules, *flags, **project_settings) / name
