"""Tests `acton-rts install` on a mock distribution, whose compiler is a shell script."""

import shutil
import signal
import subprocess
import time

import pytest

import acton_support
import support

SELF_CHECK_OUTPUT = "5888890\n"
# With --skip-build it records its arguments and the files of base/rts. Otherwise it records its own
# path, and writes the self-check program.
COMPILER = """#!/bin/sh
if [ "$1" = version ]; then echo {version}; exit; fi
if [ "$2" = --skip-build ]; then
    {on_compile}
    mkdir -p out/types/m.tydb
    umask 077
    echo "$@" $(ls ../base/rts) > out/types/m.tydb/data.mdb
    touch out/types/m.tydb/lock.mdb
    exit
fi
{on_build}
cp src/self_check.act "$0.source"
echo "$0" > "$0.path"
mkdir -p out/bin
printf '#!/bin/sh\\n%s\\n' '{program}' > out/bin/self_check
chmod +x out/bin/self_check
"""
PRINT_RESULT = f"echo {SELF_CHECK_OUTPUT.strip()}"
WRITE_TELEMETRY = ': > "${1#--rts-telemetry-path=}"'
BUILD_FUNCTION = "pub fn build(b: *std.Build) void {\n"
SHARED_FILES = {
    "backend/build.zig": "defer flags.deinit(b.allocator);\n",
    "backend/db.c": "",
    "base/build.zig.zon": ".{ .dependencies = .{ } }\n",
    "base/rts/stock.c": "",
    "bin/acton": "",
    "deps/libgc/alloc.c": "",
    "deps/libprotobuf_c/build.zig": "const enable_lto = true;\n",
    "deps/libyyjson/build.zig": "const enable_lto = true;\n",
    "deps/mbedtls/build.zig": "const enable_lto = true;\n",
    "std/build.zig": BUILD_FUNCTION,
}


def format_tls_state_calls(malloc_count, free_count):
    calls = "malloc(sizeof(*state));\n" * malloc_count + " free(state);\n" * free_count
    return calls + " free(server_state);\n" * 2


VERSION_FILES = {
    "0.33.0": {
        "base/build.zig": "libActon.root_module.addObject(gc_config);\n"
        "b.installArtifact(libActon);\n",
        "base/builtin/env_rts.c": "stock\n",
        "base/src/net.ext.c": "f(client, get_wtid());\ng(self->client, client_handle);\n"
        + format_tls_state_calls(4, 8),
    },
    "0.29.1": {
        "base/build.zig": f"{BUILD_FUNCTION}b.installArtifact(libActon);\n",
        "base/src/net.ext.c": "(intptr_t)client);\nnetQ_TCPListenConnectionD__read_startG_local "
        "(netQ_TCPListenConnection self, $Cont c$cont) {\n" + format_tls_state_calls(5, 10),
        "base/src/testing.act": 'import acton.rts\n"definition": self.definition.to_json(),\n',
    },
}
for_each_version = pytest.mark.parametrize("version", acton_support.VERSIONS)


def write_compiler(source, version="0.33.0", **scripts):
    defaults = {"on_compile": "", "on_build": "", "program": f"{PRINT_RESULT}; {WRITE_TELEMETRY}"}
    (source / "bin/acton").write_text(COMPILER.format(version=version, **defaults | scripts))
    (source / "bin/acton").chmod(0o755)


@pytest.fixture
def version():
    return "0.33.0"


@pytest.fixture
def source(tmp_path, version):
    directory = tmp_path / "stock acton"
    for name, text in (SHARED_FILES | VERSION_FILES[version]).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    (directory / "backend/deps").symlink_to("../deps")
    write_compiler(directory, version)
    return directory


@pytest.fixture
def to(tmp_path):
    return tmp_path / "our acton"


def snapshot(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def install(*arguments, **settings):
    return support.run([support.build("bin/acton-rts"), "install", *arguments], **settings)


def check_rejected(source, to, *expected):
    """The install fails with a message, and nothing around the source has changed."""
    before = snapshot(source.parent)
    result = install("--from", source, "--to", to)
    assert result.returncode == 1
    for text in expected:
        assert text in result.stderr
    assert snapshot(source.parent) == before


@for_each_version
def test_replaces_the_runtime_and_leaves_the_source(source, to, version):
    before = snapshot(source)
    result = support.succeeded(install("--from", source, "--to", to))
    assert result.stdout.startswith(f"Copying Acton {version} from {source}\n")
    assert snapshot(source) == before
    assert sorted(source.parent.iterdir()) == [to, source]

    assert not (to / "base/rts/stock.c").exists()
    assert not (to / "deps/libgc/alloc.c").exists()
    assert (to / "deps/libgc/include/gc.h").exists()
    assert '@import("acton_rts").attachRuntime' in (to / "base/build.zig").read_text()
    assert (to / "backend/deps").resolve() == to / "deps"
    assert (to / "bin/acton").stat().st_mtime_ns == (source / "bin/acton").stat().st_mtime_ns


@for_each_version
def test_installs_the_shared_files_and_flattens_one_version(source, to, version):
    support.succeeded(install("--from", source, "--to", to))
    for installed, original in {
        "deps/acton-rts/gc/alloc.h": "gc/alloc.h",
        "base/rts/log.c": "base/rts/log.c",
        "base/rts/main.c": f"base/rts/{version}/main.c",
        "base/src/acton/rts.act": f"base/src/acton/{version}/rts.act",
        "base/src/acton/telemetry.act": f"stdlib/{version}/telemetry.act",
    }.items():
        assert (to / installed).read_text() == (support.ROOT / original).read_text()
    version_directories = [path for name in acton_support.VERSIONS for path in to.rglob(name)]
    assert version_directories == [to / "deps/acton-rts/build/acton" / version]


@pytest.mark.parametrize(
    ("version", "projects"), [("0.33.0", ["base"]), ("0.29.1", ["base", "std"])]
)
def test_compiles_modules_before_replacing_the_runtime(source, to, projects):
    support.succeeded(install("--from", source, "--to", to))
    type_files = sorted(to.glob("*/out/types/m.tydb/*"))
    assert type_files == [to / project / "out/types/m.tydb/data.mdb" for project in projects]
    for type_file in type_files:
        assert type_file.read_text() == "build --skip-build --no-dbp stock.c\n"
        assert type_file.stat().st_mode & 0o004


def test_edits_insert_and_replace(source, to):
    support.succeeded(install("--from", source, "--to", to))
    assert (to / "base/src/net.ext.c").read_text() == (
        "f(client, acton_release_connection(client));\n"
        "g(self->client, client_handle);\n"
        "    c$cont = acton_adopt_connection(client_handle, c$cont);\n"
        + "GC_malloc_uncollectable(sizeof(*state));\n" * 4
        + " GC_free(state);\n" * 8
        + " GC_free(server_state);\n" * 2
    )
    assert "stock" not in (to / "base/builtin/env_rts.c").read_text()


@for_each_version
def test_self_check_builds_at_the_final_path(source, to, version):
    support.succeeded(install("--from", source, "--to", to))
    assert (to / "bin/acton.path").read_text() == f"{to}/bin/acton\n"
    expected_source = support.ROOT / f"tools/self_check/{version}.act"
    assert (to / "bin/acton.source").read_text() == expected_source.read_text()


def test_self_check_runs_without_the_users_variables(source, to):
    write_compiler(source, program=f"echo ${{GC_MARKERS}}{SELF_CHECK_OUTPUT}{WRITE_TELEMETRY}")
    support.succeeded(install("--from", source, "--to", to, env={"GC_MARKERS": "invalid"}))


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"on_build": "echo link error; exit 1"}, "link error"),
        ({"program": "exit 3"}, "exited with status 3"),
        ({"program": "kill -9 $$"}, "terminated by signal 9"),
        ({"program": f"echo 7; {WRITE_TELEMETRY}"}, 'printed "7'),
        ({"program": PRINT_RESULT}, "did not run on this runtime"),
    ],
)
def test_failed_self_check_restores_the_destination(source, to, scripts, expected):
    write_compiler(source, **scripts)
    check_rejected(source, to, expected, f"{to} is unchanged")
    to.mkdir()
    check_rejected(source, to, expected)
    support.succeeded(install("--from", source, "--to", to, "--no-self-check"))
    (source / "new_file").write_text("")
    check_rejected(source, to, expected)


def test_self_check_program_under_acton(acton, tmp_path):
    program = acton.build_program(
        (support.ROOT / f"tools/self_check/{acton.version}.act").read_text()
    )
    output = support.output([program, "--rts-telemetry-path=telemetry.pb"], cwd=tmp_path)
    assert output == SELF_CHECK_OUTPUT
    assert (tmp_path / "telemetry.pb").exists()


def test_running_again_updates(source, to):
    support.succeeded(install("--from", source, "--to", to))
    first = snapshot(to)
    (to / "base/rts").mkdir(exist_ok=True)
    (to / "base/rts/outdated.c").write_text("")
    support.succeeded(install(f"--from={source}/", f"--to={to.name}/", cwd=to.parent))
    assert snapshot(to) == first


def test_update_keeps_the_inodes_of_unchanged_files_only(source, to):
    large_text = "x" * 200_000
    (source / "large").write_text(f"{large_text}1")
    support.succeeded(install("--from", source, "--to", to))
    unchanged = [to / "backend/db.c", to / "base/build.zig", to / "deps/acton-rts/gc/alloc.h"]
    inodes = [path.stat().st_ino for path in unchanged]

    (source / "large").write_text(f"{large_text}2")
    (source / "std/build.zig").chmod(0o700)
    support.succeeded(install("--from", source, "--to", to))
    assert [path.stat().st_ino for path in unchanged] == inodes
    assert [path.stat().st_nlink for path in unchanged] == [1, 1, 1]
    assert (to / "large").read_text() == f"{large_text}2"
    assert (to / "std/build.zig").stat().st_mode & 0o777 == 0o700


def test_finds_acton_through_a_link_on_path(source, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/acton").symlink_to(source / "bin/acton")
    to = tmp_path / "new/parents/acton"
    support.succeeded(install("--to", to, env={"PATH": f"{tmp_path}:{tmp_path}/bin:/usr/bin:/bin"}))
    assert (to / "backend/db.c").exists()


def test_updates_itself_once_it_is_on_path(source, to):
    support.succeeded(install("--from", source, "--to", to))
    (source / "news").write_text("")
    path = {"PATH": f"{to}/bin:/usr/bin:/bin"}
    support.succeeded(install("--to", to, env=path))
    assert (to / "news").exists()

    shutil.rmtree(source)
    assert f"its origin {source} is gone" in install("--to", to, env=path).stderr


def test_writes_through_no_link(source, to, tmp_path):
    (source / "base").rename(tmp_path / "store")
    (source / "base").symlink_to(tmp_path / "store")
    (source / "deps").rename(tmp_path / "shared deps")
    (source / "deps").symlink_to("../shared deps")
    before = [snapshot(tmp_path / "store"), snapshot(tmp_path / "shared deps")]
    support.succeeded(install("--from", source, "--to", to))
    assert [snapshot(tmp_path / "store"), snapshot(tmp_path / "shared deps")] == before


def test_works_wherever_it_is_moved(source, to, tmp_path):
    prefix = support.build("bin/acton-rts").parent.parent
    moved = tmp_path / "moved tool"
    shutil.copytree(prefix / "bin", moved / "bin")
    command = [moved / "bin/acton-rts", "install", "--from", source, "--to", to]
    assert "files are missing" in support.run(command).stderr
    shutil.copytree(prefix / "share", moved / "share")
    support.output(command)


@pytest.mark.parametrize("name", ["0.30.0", "0.33.0.20270102"])
def test_other_version_is_rejected(source, to, name):
    write_compiler(source, version=name)
    check_rejected(source, to, f"is Acton {name},", "only Acton 0.33.0 and 0.29.1")


@pytest.mark.parametrize("count", [0, 2])
def test_anchor_must_occur_once(source, to, count):
    (source / "base/build.zig").write_text(VERSION_FILES["0.33.0"]["base/build.zig"] * count)
    check_rejected(source, to, "base/build.zig", f"{count} occurrences", "adds the runtime")


def test_replaced_file_must_exist(source, to):
    (source / "base/builtin/env_rts.c").unlink()
    check_rejected(source, to, "base/builtin/env_rts.c of Acton 0.33.0 is missing")


def test_failed_update_keeps_the_earlier_installation(source, to):
    support.succeeded(install("--from", source, "--to", to))
    write_compiler(source, on_compile="echo type error; exit 1")
    check_rejected(source, to, "type error")


@pytest.mark.parametrize("step", ["on_compile", "on_build"])
def test_interruption_leaves_nothing(source, to, tmp_path, step):
    started, resume = tmp_path / "started", tmp_path / "resume"
    script = f"touch '{started}'; until [ -e '{resume}' ]; do sleep 0.05; done"
    write_compiler(source, **{step: script})
    command = [support.build("bin/acton-rts"), "install", "--from", source, "--to", to]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        resume.touch()
        assert "interrupted" in process.communicate(timeout=60)[1]
    assert sorted(tmp_path.iterdir()) == [resume, started, source]


def test_destination_must_be_apart_and_not_someone_elses(source, to, tmp_path):
    (tmp_path / "alias").symlink_to(source)
    for overlapping in [source, source / "inner", tmp_path, tmp_path / "alias/new/inner"]:
        check_rejected(source, overlapping, "overlaps")
    to.write_text("a file")
    check_rejected(source, to, str(to))
    to.unlink()
    to.mkdir()
    (to / "notes").write_text("mine")
    check_rejected(source, to, "neither empty nor an earlier installation")
    (to / "notes").unlink()
    support.succeeded(install("--from", source, "--to", to))


def test_source_must_be_a_distribution(source, to):
    check_rejected(source / "base", to, "is not an Acton distribution")
    assert "no acton on PATH" in install("--to", to, env={"PATH": source}).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["--help"], 0, "install"),
        (["--version"], 0, "for Acton 0.33.0 and 0.29.1"),
        (["install", "--help"], 0, "--from DIST"),
        ([], 1, "Usage"),
        (["instal"], 1, 'no command "instal"'),
        (["install"], 1, "needs --to"),
        (["install", "--to", ""], 1, "--to needs a directory"),
        (["install", "--to"], 1, "--to"),
        (["install", "--force"], 1, "--force"),
        (["install", "here"], 1, 'unexpected argument "here"'),
    ],
)
def test_command_line(arguments, status, expected):
    result = support.run([support.build("bin/acton-rts"), *arguments])
    assert result.returncode == status
    assert expected in (result.stderr if status else result.stdout)
