"""The options that decide when the collector runs and how the heap grows."""

import pytest
from options_support import DEFAULT, GLIBC, LARGE, SMALL, lay_out, needs_linux, probe, try_probe

LIVE_MIB = 64
GENERATIONAL = {"GC_ENABLE_INCREMENTAL": 1, "GC_PAUSE_TIME_TARGET": 999999}


def about(mib):
    """The roots and the table of live objects add a little to the live data."""
    return pytest.approx(mib, rel=0.12)


def steady(options, live_mib=LIVE_MIB, kind="atomic", **variables):
    """Once the heap has settled: the MiB allocated between collections, and the heap's MiB."""
    cycles, (heap,) = probe(options, "steady", live_mib, kind, 8, **variables).rows
    return cycles[-1] / 1024, heap / 1024


def interval(options, **arguments):
    return steady(options, **arguments)[0]


def growth(options, **variables):
    """On the way to 512 MiB live: each step's (heap, MiB added), and the collections."""
    sizes, (collections,) = probe(options, "grow", 512, **variables).rows
    return [(a / 1024, (b - a) / 1024) for a, b in zip(sizes, sizes[1:])], collections


def test_the_default_budget_is_250_percent():
    assert steady(DEFAULT) == (about(2.5 * LIVE_MIB), about(3.5 * LIVE_MIB))


def test_pointer_free_data_counts_in_full_towards_the_budget():
    assert interval(DEFAULT, kind="scanned") == about(interval(DEFAULT, kind="atomic"))


@pytest.mark.parametrize("percent", [50, 400])
def test_the_budget_variable(percent):
    assert interval(DEFAULT, GC_ALLOC_BUDGET_PERCENT=percent) == about(LIVE_MIB * percent / 100)


def test_the_budget_option_and_its_override():
    sized = {"GC_HEAP_CEILING_PERCENT": 75}
    assert interval(SMALL, **sized) == about(LIVE_MIB)
    assert interval(SMALL, GC_ALLOC_BUDGET_PERCENT=300, **sized) == about(3 * LIVE_MIB)


def test_a_budget_of_0_paces_by_the_free_space_divisor():
    def paced(kind, **variables):
        return interval(DEFAULT, live_mib=128, kind=kind, GC_ALLOC_BUDGET_PERCENT=0, **variables)

    # The heap grows in steps, so a cycle may outlast its budget by one step.
    def within_a_step_of(budget, mib):
        return 0.95 * budget <= mib <= 1.1 * budget + (128 + budget) / 4

    assert within_a_step_of(2 * 128 / 3, paced("scanned"))
    assert within_a_step_of(2 * 128, paced("scanned", GC_FREE_SPACE_DIVISOR=1))
    assert within_a_step_of(128 / 4 / 3, paced("atomic"))


@pytest.mark.parametrize("limit", ["256M", "262144K", str(256 << 20)])
def test_the_budget_is_half_the_way_to_the_ceiling(limit):
    halfway = (0.75 * 256 - LIVE_MIB) / 2
    assert steady(DEFAULT, GC_MEMORY_LIMIT=limit) == (about(halfway), about(LIVE_MIB + halfway))


def test_above_the_ceiling_the_budget_is_a_tenth_and_the_heap_still_grows():
    between, heap = steady(DEFAULT, live_mib=256, GC_MEMORY_LIMIT="128M")
    assert 0.09 * 256 <= between <= 0.22 * 256
    assert 256 < heap < 1.25 * 256


def test_the_limit_and_ceiling_options_and_their_overrides():
    assert interval(LARGE) == about((0.6 * 320 - LIVE_MIB) / 2)
    assert interval(LARGE, GC_MEMORY_LIMIT="500M") == about((0.6 * 500 - LIVE_MIB) / 2)
    assert interval(LARGE, GC_MEMORY_LIMIT=0) == about(2.5 * LIVE_MIB)
    assert interval(LARGE, GC_HEAP_CEILING_PERCENT=40) == about((0.4 * 320 - LIVE_MIB) / 2)


def test_a_ceiling_may_lie_above_the_limit():
    between = interval(DEFAULT, GC_MEMORY_LIMIT="128M", GC_HEAP_CEILING_PERCENT=200)
    assert between == about((256 - LIVE_MIB) / 2)


def test_with_a_ceiling_of_0_the_budget_ignores_the_limit():
    assert interval(DEFAULT, GC_MEMORY_LIMIT="128M", GC_HEAP_CEILING_PERCENT=0) >= 2.4 * LIVE_MIB


@needs_linux
def test_an_explicit_limit_can_only_lower_the_containers(tmp_path):
    files = {"proc/self/cgroup": "0::/app\n", "sys/fs/cgroup/memory.max": f"{256 << 20}\n"}
    container = {"GC_SYSTEM_ROOT": lay_out(tmp_path, files)}
    assert interval(DEFAULT, **container) == about(64)
    assert interval(DEFAULT, GC_MEMORY_LIMIT="1G", **container) == about(64)
    assert interval(DEFAULT, GC_MEMORY_LIMIT="192M", **container) == about(40)
    log = probe(DEFAULT, "spacing", 16, **container).log
    assert f"Memory limit: {256 << 20} bytes, from the cgroup" in log


def test_the_log_gives_the_limit_and_each_budget():
    seen = probe(DEFAULT, "steady", LIVE_MIB, "atomic", 3, GC_MEMORY_LIMIT="1G")
    assert f"Memory limit: {1 << 30} bytes, from the explicit limit" in seen.log
    line = r"budget: (\d+) bytes \((\d+)% of (\d+) live bytes\), heap target: (\d+)"
    budget, percent, live, target = seen.logged(line)[-1]
    assert (percent, target) == (pytest.approx(250, abs=1), live + budget)
    assert seen.rows[0][-1] * 1024 == about(budget)


def test_a_sized_heap_grows_to_its_target_at_once():
    steps, _ = growth(DEFAULT)
    heap, added = steps[-1]
    assert added == about(2.5 * heap)


def test_the_growth_divisor_bounds_a_step():
    unsized = {"GC_HEAP_CEILING_PERCENT": 0}
    collections = {}
    for divisor, variables in [(4, {}), (8, {"GC_HEAP_GROWTH_DIVISOR": 8})]:
        steps, collections[divisor] = growth(DEFAULT, **unsized, **variables)
        heap, added = steps[-1]
        assert added == about(heap / divisor)
    steps, fixed = growth(DEFAULT, GC_HEAP_GROWTH_DIVISOR=0, **unsized)
    assert steps[-1][1] == 16
    assert collections[4] < collections[8] < fixed


def test_the_free_space_divisor_also_bounds_a_step():
    steps, _ = growth(DEFAULT, GC_HEAP_CEILING_PERCENT=0, GC_HEAP_GROWTH_DIVISOR=1)
    heap, added = steps[-1]
    assert added == about(heap / 3)


def test_the_growth_options_and_their_override():
    steps, _ = growth(SMALL)
    assert max(added for _, added in steps) == 16
    steps, _ = growth(SMALL, GC_HEAP_GROWTH_DIVISOR=4)
    heap, added = steps[-1]
    assert added == about(heap / 4)


def test_the_minimum_between_collections():
    assert interval(DEFAULT, live_mib=1) == about(8)
    assert interval(DEFAULT, live_mib=1, GC_MIN_BYTES_ALLOCD="48M") == about(48)
    assert interval(DEFAULT, live_mib=1, GC_MIN_BYTES_ALLOCD=1) < 6
    assert interval(DEFAULT, live_mib=1, GC_MIN_BYTES_ALLOCD="48M", GC_ALLOC_BUDGET_PERCENT=0) >= 47


def test_an_initial_heap_is_used_up_before_any_collection():
    sizes, (collections,) = probe(DEFAULT, "grow", 100, GC_INITIAL_HEAP_SIZE="128M").rows
    assert (sizes, collections) == ([128 * 1024], 0)


def test_the_heap_stops_at_its_maximum():
    assert steady(DEFAULT, GC_MAXIMUM_HEAP_SIZE="96M") == (about(96 - LIVE_MIB), 96)
    result = try_probe(DEFAULT, "grow", 100, GC_MAXIMUM_HEAP_SIZE="96M")
    assert result.returncode == 1
    assert "GC_MAXIMUM_HEAP_SIZE" in result.stderr


def generational(cycles, **variables):
    seen = probe(DEFAULT, "steady", LIVE_MIB, "atomic", cycles, **GENERATIONAL, **variables)
    if "Mode: generational" not in seen.log:
        pytest.skip("this system tracks no writes")
    return seen


def test_generational_mode_halves_the_budget():
    budget = 1.25 * LIVE_MIB
    assert 0.95 * budget <= generational(8).rows[0][-1] / 1024 <= budget + (LIVE_MIB + budget) / 3


@pytest.mark.parametrize("minors", [0, 2, 5])
def test_the_full_frequency_counts_minor_collections(minors):
    seen = generational(20, GC_FULL_FREQUENCY=minors)
    kinds = "".join(kind for (kind,) in seen.logged(r"([FM])\w+ marking with"))
    assert kinds.split("F")[-2] == "M" * minors


@pytest.mark.skipif(GLIBC < (2, 34), reason="an explicit backend needs glibc 2.34")
@pytest.mark.parametrize("options", [SMALL, LARGE], ids=["soft_dirty", "userfaultfd"])
def test_an_explicit_backend_is_used_or_ends_the_program(options):
    backend = options["gc_dirty_tracking_backend"]
    result = try_probe(options, "combs", 20_000, **GENERATIONAL)
    if result.returncode == 0:
        assert f"tracking writes with {backend}" in result.stderr
        assert "Minor marking" in result.stderr
        assert result.stdout == "40000\n"
    else:
        assert f"the kernel refuses the {backend} backend" in result.stderr
