"""Minor and concurrent collection with the write barrier, in a build with Acton 0.33.0's layouts."""

import pytest

import support

# Many collections, each verified.
STRESS = {
    "GC_ALLOC_BUDGET_PERCENT": 20,
    "GC_MIN_BYTES_ALLOCD": "256K",
    "GC_BYTES_PER_MARKER": 0,
    "GC_MARKERS": 3,
    "GC_VERIFY": 1,
}
UNREACHABLE_PAUSE_US = 20
GENEROUS_PAUSE_US = 60_000_000


def run_mutators(*arguments):
    program = support.build("test/gc/barrier_main", write_barrier=True)
    return support.run([program, *arguments], env=STRESS, timeout=120)


def count_cycles(seed, mode, pause_us):
    report = support.succeeded(run_mutators(seed, mode, pause_us)).stdout
    fields = dict(field.split("=") for field in report.split())
    assert (fields["mode"], fields["backend"]) == (mode, "manual")
    return int(fields["minor"]), int(fields["concurrent"])


@pytest.mark.parametrize(("seed", "pause_us"), [(1, 0), (2, 0), (3, GENEROUS_PAUSE_US)])
def test_minor_collections_lose_nothing(seed, pause_us):
    minor_count, concurrent_count = count_cycles(seed, "generational", pause_us)
    assert minor_count >= 20
    assert concurrent_count == 0


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_concurrent_cycles_lose_nothing(seed):
    minor_count, concurrent_count = count_cycles(seed, "incremental", 1000)
    assert minor_count == 0
    assert concurrent_count >= 1


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_generational_mode_marks_concurrently_to_meet_its_pause_target(seed):
    minor_count, concurrent_count = count_cycles(seed, "generational", UNREACHABLE_PAUSE_US)
    assert minor_count >= 1
    assert concurrent_count >= 1


def test_the_verifier_finds_a_store_without_the_barrier():
    result = run_mutators(1, "generational", 0, "omit-barrier")
    assert result.returncode == 1
    assert "lacks the write barrier" in result.stderr


def test_the_verifier_ignores_a_word_that_pointed_into_slack():
    program = support.build("test/gc/slack_main", write_barrier=True)
    env = {"GC_VERIFY": 1, **support.GC_MODES["generational"]}
    assert support.output([program], env=env) == "verified\n"
