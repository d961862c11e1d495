"""Obtains what the build needs into .deps/. Usage: setup.py [GROUP...], by default `build`.

A group is the rows of pins.py that name it, and requirements/<group>.txt if there is one.
Checkouts share what was obtained through $ACTON_RTS_CACHE, by default ~/.cache/acton-rts.
"""

import fcntl
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from pins import PINS, Pin

ROOT = Path(__file__).resolve().parent.parent
DEPS = ROOT / ".deps"
REQUIREMENTS = ROOT / "scripts" / "requirements"
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("ACTON_RTS_CACHE") or USER_CACHE / "acton-rts").resolve()

Files = dict[str, tuple[int, bytes]]  # Mode and contents, by path.


class SetupError(Exception):
    pass


def checksum(named_contents: Iterable[tuple[str, bytes]]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files, sorted by name."""
    lines = (
        f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in sorted(named_contents)
    )
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def debian_mirrors() -> list[str]:
    if not shutil.which("apt-get"):
        return []
    listing = subprocess.run(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"],
        capture_output=True,
        text=True,
        check=False,
    )
    # Sorting puts a mirror before its security archive, which has few source packages.
    urls = {url.rstrip("/") for url in listing.stdout.split()}
    return sorted(url for url in urls if url.startswith("http"))


def kept_files(pin: Pin, archive_bytes: bytes) -> Files:
    if pin.debian.endswith(".deb"):
        to_tar = ["dpkg-deb", "--fsys-tarfile", "/dev/stdin"]
        archive_bytes = subprocess.check_output(to_tar, input=archive_bytes)
    files: Files = {}
    with tarfile.open(fileobj=io.BytesIO(archive_bytes)) as archive:
        for member in archive:
            path = member.name.partition("/")[2]
            if member.isfile() and any(fnmatchcase(path, pattern) for pattern in pin.keep):
                contents = archive.extractfile(member)
                assert contents
                files[path] = (member.mode, contents.read())
    return files


def download(pin: Pin) -> Files:
    urls = [f"{mirror}/pool/main/{pin.debian}" for mirror in debian_mirrors()]
    failures = [] if urls else ["  apt is not configured with a Debian mirror"]
    for url in filter(None, [*urls, pin.release]):
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                files = kept_files(pin, response.read())
        except (OSError, EOFError, tarfile.TarError, subprocess.CalledProcessError) as error:
            failures.append(f"  {url}: {error}")
            continue
        found = checksum((path, contents) for path, (_, contents) in files.items())
        if found == pin.sha256:
            return files
        failures.append(f"  {url}: the checksum is {found}, not {pin.sha256}")
    raise SetupError("\n".join([f"cannot obtain {pin.name} {pin.version}:", *failures]))


def unpack(pin: Pin, directory: Path) -> None:
    for path, (mode, contents) in download(pin).items():
        file = directory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents)
        file.chmod(0o755 if mode & 0o100 else 0o644)


def run(command: list[str], purpose: str, directory: Path) -> None:
    try:
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise SetupError(f"cannot {purpose}: `{command[0]}` is not installed") from None
    if result.returncode != 0:
        raise SetupError(f"cannot {purpose}:\n{result.stdout}{result.stderr}")


def install_packages(requirements: Path, directory: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    command = [*pip, "--target", str(directory), "--requirement", str(requirements)]
    run(command, f"install {requirements.relative_to(ROOT)} with pip", directory)


def patch_bdwgc(patches: list[Path], directory: Path) -> None:
    shutil.copytree(DEPS / "bdwgc", directory, dirs_exist_ok=True)
    for patch in patches:
        command = ["patch", "-p1", "--batch", "--forward", "--fuzz=0", "--input", str(patch)]
        run([*command, "--no-backup-if-mismatch"], f"apply {patch.relative_to(ROOT)}", directory)


def provide(name: str, key: str, fill: Callable[[Path], None]) -> None:
    """Links .deps/<name> to a directory in the cache, which `fill` makes the first time."""
    directory = CACHE / f"{name}-{key[:16]}"
    if not directory.is_dir():
        print(f"setup: preparing {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            staged = Path(scratch) / name
            staged.mkdir()
            fill(staged)
            staged.rename(directory)
    link = DEPS / name
    if link.resolve() != directory:
        link.unlink(missing_ok=True)
        link.symlink_to(directory)


def set_up(group: str) -> None:
    pins = [pin for pin in PINS if pin.group == group]
    requirements = REQUIREMENTS / f"{group}.txt"
    if not pins and not requirements.exists():
        raise SetupError(f"there is no group named {group}")
    for pin in pins:
        provide(pin.name, pin.sha256, partial(unpack, pin))
    if requirements.exists():
        key = checksum([(sys.version, requirements.read_bytes())])
        provide(group, key, partial(install_packages, requirements))
    if group == "build":
        patches = sorted((ROOT / "gc" / "patches").glob("*.patch"))
        inputs = [(patch.name, patch.read_bytes()) for patch in patches]
        key = checksum([*inputs, ((DEPS / "bdwgc").resolve().name, b"")])
        provide("bdwgc-patched", key, partial(patch_bdwgc, patches))


def main() -> None:
    try:
        DEPS.mkdir(exist_ok=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(CACHE / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for group in sys.argv[1:] or ["build"]:
                set_up(group)
    except (SetupError, OSError) as error:
        sys.exit(f"setup: {error}")


if __name__ == "__main__":
    main()
