"""Tests the archive as a user gets it, and that the other supported targets compile."""

import shutil
import tarfile
import zlib

import pytest

import acton_support
import docs_support
import support

INSTALL = "docs/install.md"
# The later blocks of the page add steps to its first.
PROGRAM = "".join(docs_support.blocks("docs/c-api.md", "c"))
MANIFEST = '.{{ .name = .app, .version = "0.0.0", .fingerprint = {:#x}, .paths = .{{""}} }}'


@pytest.fixture(scope="module")
def archive():
    dist = support.output([support.ROOT / "scripts/dist"], timeout=support.BUILD_TIMEOUT)
    return support.ROOT / dist.strip()


@pytest.fixture
def project(tmp_path):
    directory = tmp_path / "with spaces"
    directory.mkdir()
    (directory / "app.c").write_text(PROGRAM)
    return directory


def test_archive_holds_the_runtime_and_the_manual_and_no_link(archive):
    with tarfile.open(archive) as contents:
        assert all(member.isfile() or member.isdir() for member in contents)
        paths = {name.partition("/")[2] for name in contents.getnames()}
        assert "share/doc/acton-rts/docs/install.md" in paths
        payload = f"{archive.name.removesuffix('.tar.gz')}/share/acton-rts"
        for version in acton_support.VERSIONS:
            manifest = contents.extractfile(f"{payload}/MANIFEST-{version}").read().decode().split()
            assert f"{version}/base/rts/main.c" in manifest
            names = [*manifest, f"self_check/{version}.act"]
            assert {f"share/acton-rts/{name}" for name in names} <= paths


def test_the_manuals_c_project_builds_against_it(archive, project):
    if not shutil.which("cc") or not shutil.which("pkg-config"):
        pytest.skip("there is no cc or no pkg-config on PATH")
    (project / ".local").mkdir()
    support.output(["tar", "-xzf", archive, "-C", project / ".local", "--strip-components=1"])
    [commands] = [text for text in docs_support.blocks(INSTALL, "sh") if "pkg-config" in text]
    set_path, compile_ = commands.splitlines()
    script = f'{set_path}; eval "{compile_} -Wall -Werror -Wno-unused-const-variable"'
    support.output(["bash", "-c", script], cwd=project, env={"HOME": project})
    assert support.output([project / "a.out"]) == "42\n"


def test_the_manuals_zig_project_builds_against_it(archive, project):
    [description] = docs_support.blocks(INSTALL, "zig")
    (project / "build.zig").write_text(description)
    (project / "build.zig.zon").write_text(MANIFEST.format(zlib.crc32(b"app") << 32 | 1))
    shutil.copy(archive, project)
    for arguments in [["fetch", "--save=acton_rts", archive.name], ["build"]]:
        command = [support.ROOT / "scripts/zig", *arguments]
        support.output(command, cwd=project, timeout=support.BUILD_TIMEOUT)
    assert support.output([project / "zig-out/bin/app"]) == "42\n"


@pytest.mark.parametrize(
    ("target", "magic"),
    [
        ("aarch64-linux-gnu.2.27", b"\x7fELF"),
        ("x86_64-linux-musl", b"\x7fELF"),
        ("aarch64-macos", b"\xcf\xfa\xed\xfe"),
        ("x86_64-macos", b"\xcf\xfa\xed\xfe"),
    ],
)
def test_cross_compiles(target, magic):
    for program in ["bin/acton-rts", "examples/fleet"]:
        contents = support.build(program, target=target, malloc="mimalloc").read_bytes()
        assert contents.startswith(magic)
        assert b"mimalloc: " in contents
