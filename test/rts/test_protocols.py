"""The concurrent protocols under ThreadSanitizer, and the model of parking under Spin."""

import platform
import re

import pytest

import support

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs Linux on x86-64"
)

# The sanitizer does not know that a collection separates two lives of an address.
SANITIZED = {"GC_DONT_GC": 1, "TSAN_OPTIONS": "halt_on_error=1"}


def cases(*names):
    for name in names:
        source = (support.ROOT / f"test/rts/{name}_test.c").read_text()
        yield from ((name, case) for case in re.findall(r"^TEST\((\w+)\)", source, re.MULTILINE))


@pytest.mark.parametrize(("name", "case"), list(cases("stress", "message", "await", "stats")))
def test_no_data_race(name, case):
    program = support.build(f"test/rts/{name}_test", sanitize="thread")
    support.output([program, case], env=SANITIZED, timeout=300)


def test_the_sanitizer_sees_a_race_between_actors():
    result = support.run([support.build("test/rts/race_main", sanitize="thread")], env=SANITIZED)
    assert "ThreadSanitizer: data race" in result.stderr


def check_model(directory, *defines):
    """Explores every interleaving, and returns the verifier's report."""
    spin = support.ROOT / ".deps/spin/usr/bin/spin"
    if not spin.exists():
        pytest.skip("Spin is obtained on Debian only")
    compiler = [support.ROOT / "scripts/zig", "cc"]
    model = support.ROOT / "test/rts/parking.pml"
    plain = support.output([*compiler, "-E", "-P", "-xc", *defines, model])
    (directory / "model.pml").write_text(plain)
    (directory / "copy").write_text('#!/bin/sh\ncat "$1"\n')  # Stands in for Spin's call of gcc.
    support.output([spin, "-Psh copy", "-a", "model.pml"], cwd=directory)
    flags = ["-O1", "-w", "-DSAFETY"]
    support.output([*compiler, *flags, "pan.c", "-o", "pan"], cwd=directory, timeout=600)
    return support.run(["./pan", "-m1000000"], cwd=directory, timeout=600).stdout


@pytest.mark.parametrize("limit", [1, 2])
def test_parking_loses_no_wake_up(tmp_path, limit):
    report = check_model(tmp_path, f"-DLIMIT={limit}")
    assert "errors: 0" in report
    assert "max search depth too small" not in report
    assert "Search not completed" not in report


@pytest.mark.parametrize("bug", ["NO_LAST_LOOK", "LOOK_FIRST", "NO_PINNED_LOOK"])
def test_the_model_notices_a_broken_protocol(tmp_path, bug):
    assert "assertion violated" in check_model(tmp_path, "-DLIMIT=1", f"-DBUG_{bug}")
