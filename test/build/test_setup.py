"""Tests the set-up script, in a copy of scripts/ whose pins name local archives."""

import hashlib
import io
import shutil
import sys
import tarfile

import pytest

import support

PATCH = "--- a/gc.c\n+++ b/gc.c\n@@ -1 +1 @@\n-{}\n+{}\n"


def write_archive(path, text):
    with tarfile.open(path, "w:gz") as archive:
        for name in ["gc-1/gc.c", "gc-1/unwanted"]:
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))


@pytest.fixture
def root(tmp_path):
    (tmp_path / "gc/patches").mkdir(parents=True)
    (tmp_path / "scripts").mkdir()
    shutil.copy(support.ROOT / "scripts/setup.py", tmp_path / "scripts")
    write_archive(tmp_path / "gc.tar.gz", b"original\n")
    listing = hashlib.sha256(b"original\n").hexdigest() + "  gc.c\n"
    checksum = hashlib.sha256(listing.encode()).hexdigest()
    row = ("bdwgc", "1", "none", ("*.c",), checksum, (tmp_path / "gc.tar.gz").as_uri())
    pins = (support.ROOT / "scripts/pins.py").read_text()
    (tmp_path / "scripts/pins.py").write_text(f"{pins}\nPINS = (Pin(*{row!r}),)\n")
    # Without apt-get on PATH, the script asks no mirror.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/patch").symlink_to(shutil.which("patch"))
    return tmp_path


def set_up(root):
    environment = {"ACTON_RTS_CACHE": root / "cache", "PATH": root / "bin"}
    return support.run([sys.executable, root / "scripts/setup.py"], env=environment)


def test_patches_are_applied_again_when_they_change(root):
    for text in ["first", "second"]:
        (root / "gc/patches/1.patch").write_text(PATCH.format("original", text))
        support.succeeded(set_up(root))
        assert (root / ".deps/bdwgc-patched/gc.c").read_text() == f"{text}\n"
        assert [path.read_text() for path in (root / ".deps/bdwgc").iterdir()] == ["original\n"]
        (root / "gc.tar.gz").unlink(missing_ok=True)  # The cache serves from here on.


def test_patch_that_does_not_apply_is_named(root):
    (root / "gc/patches/1.patch").write_text(PATCH.format("other", "new"))
    assert "cannot apply gc/patches/1.patch" in set_up(root).stderr
    assert not (root / ".deps/bdwgc-patched").exists()


def test_wrong_contents_are_refused(root):
    write_archive(root / "gc.tar.gz", b"altered\n")
    result = set_up(root)
    assert result.returncode == 1
    assert "cannot obtain bdwgc 1" in result.stderr
    assert "the checksum is" in result.stderr
    assert not (root / ".deps/bdwgc").exists()


def test_missing_archive_names_what_was_tried(root):
    (root / "gc.tar.gz").unlink()
    assert (root / "gc.tar.gz").as_uri() in set_up(root).stderr
