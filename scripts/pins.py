"""The pinned source archives. Zig and the Python tools are pinned in requirements/."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pin:
    """An archive, of which the paths in `keep` are unpacked into .deps/<name>.

    Debian repacks some archives, so `sha256` covers the kept files and not their packaging.
    """

    name: str
    version: str
    debian: str  # Its path below a Debian mirror's pool/main/.
    release: str  # The project's own URL.
    keep: tuple[str, ...]  # Shell patterns, below the archive's top directory.
    sha256: str
    group: str = "build"  # `setup.py GROUP` obtains it.


PINS = (
    Pin(
        name="bdwgc",
        version="8.2.8",
        debian="libg/libgc/libgc_8.2.8.orig.tar.gz",
        release="https://github.com/bdwgc/bdwgc/releases/download/v8.2.8/gc-8.2.8.tar.gz",
        keep=("*.c", "*.h", "README.md"),
        sha256="d53ad84907df0d6d983217656d507c33880124b7e673a25e46488e4b13e69fba",
    ),
    Pin(
        name="libuv",
        version="1.50.0",
        debian="libu/libuv1/libuv1_1.50.0.orig.tar.gz",
        release="https://github.com/libuv/libuv/archive/refs/tags/v1.50.0.tar.gz",
        keep=("src/*", "include/*", "LICENSE"),
        sha256="627a81bf028fe46c3cbbcb80773b2d56ab1c33e296e44634f92d5c347c1b8665",
    ),
    Pin(
        name="mimalloc",
        version="3.0.1",
        debian="m/mimalloc/mimalloc_3.0.1+ds.orig.tar.xz",
        release="https://github.com/microsoft/mimalloc/archive/refs/tags/v3.0.1.tar.gz",
        keep=("src/*.c", "include/*.h", "LICENSE"),
        sha256="02f6dc61f45fb693e071b846a4c3a8e8f082634433166b0d5a58da5f62ed5ee8",
    ),
    Pin(
        name="protobuf-c",
        version="1.5.1",
        debian="p/protobuf-c/protobuf-c_1.5.1.orig.tar.gz",
        release="https://github.com/protobuf-c/protobuf-c/archive/refs/tags/v1.5.1.tar.gz",
        keep=("protobuf-c/protobuf-c.[ch]", "LICENSE"),
        sha256="0c8be50a513fb521a54dd5d3d239e32472e76af261ec27d8215c483b098e693a",
    ),
)
