"""The options that shape the heap's blocks and objects, and what a thread keeps for itself."""

from pathlib import Path

import pytest
from options_support import DEFAULT, HUGE_BLOCKS, LARGE, SMALL, needs_linux, probe, try_probe

KIB = 1024

# So that neither a shortage nor a collection cuts a refill short.
ROOMY = {"GC_INITIAL_HEAP_SIZE": "64M"}


def refills(options, *steps, **variables):
    return probe(options, "refills", *steps, **ROOMY, **variables).rows


def refill_blocks(options, *steps, **variables):
    block = options.get("gc_block_size", 16 * KIB)
    return [[drawn / block for drawn in row] for row in refills(options, *steps, **variables)]


@pytest.mark.parametrize(
    ("options", "kib"), [(SMALL, 68), (DEFAULT, 80), (LARGE, 96), (HUGE_BLOCKS, 128)]
)
def test_a_large_object_takes_whole_blocks(options, kib):
    assert probe(options, "spacing", 65 * KIB).value == kib * KIB


def test_end_padding_costs_a_size_step():
    assert [probe(DEFAULT, "spacing", size).value for size in (15, 16, 32)] == [16, 32, 48]
    assert [probe(SMALL, "spacing", size).value for size in (15, 16, 32)] == [16, 16, 32]


def test_only_with_padding_does_an_end_pointer_keep_its_object():
    assert probe(DEFAULT, "end-pointers").value == 1000
    assert probe(SMALL, "end-pointers").value < 20  # A stale register may keep a few.


@pytest.mark.parametrize(("options", "largest"), [(DEFAULT, 2047), (SMALL, 384), (LARGE, 8191)])
def test_each_object_above_the_thread_local_limit_comes_from_the_shared_heap(options, largest):
    steps = f"{largest}x200", f"{largest + 1}x200"
    within, above = refills(options, *steps, GC_NO_THREAD_LOCAL_WARMUP=1)
    assert len(within) < 10
    assert len(above) == 200


def test_refills_double_and_start_over_after_a_collection():
    before, after = refill_blocks(DEFAULT, f"1023x{63 * 16}", "collect", f"1023x{4 * 16}")
    assert before == [1, 2, 4, 8, 16, 16, 16]
    assert after[:2] == [pytest.approx(1, abs=0.3), pytest.approx(2, abs=0.3)]


@pytest.mark.parametrize(
    ("options", "variable", "most"),
    [(DEFAULT, 1, 1), (DEFAULT, 5, 5), (DEFAULT, 32, 32), (SMALL, None, 4), (SMALL, 8, 8)],
)
def test_the_most_blocks_of_a_refill(options, variable, most):
    variables = {"GC_TL_REFILL_MAX": variable} if variable else {}
    (blocks,) = refill_blocks(options, "255x10000", **variables)
    assert max(blocks) == blocks[-1] == most


def test_a_refill_lets_go_of_sizes_unused_since_the_collection_before_last():
    def must_draw_again(*between):
        return refills(DEFAULT, "63x1", *between, "63x1")[-1] != []

    assert not must_draw_again("collect", "127x1")
    assert must_draw_again("collect", "collect", "127x1")
    assert not must_draw_again("collect", "collect")


@pytest.mark.parametrize(
    ("options", "variable", "warms_up"),
    [(DEFAULT, None, False), (DEFAULT, 0, True), (SMALL, None, True), (SMALL, 1, False)],
)
def test_warm_up_draws_a_blocks_worth_one_object_at_a_time(options, variable, warms_up):
    variables = {} if variable is None else {"GC_NO_THREAD_LOCAL_WARMUP": variable}
    block = options.get("gc_block_size", 16 * KIB)
    singles = [64] * (block // 64) if warms_up else []
    (drawn,) = refills(options, "63x2000", **variables)
    assert drawn[: len(singles) + 1] == [*singles, block]


@pytest.mark.parametrize(
    ("options", "variable", "frees"),
    [(DEFAULT, None, False), (DEFAULT, 0, True), (SMALL, None, True), (SMALL, 1, False)],
)
def test_realloc_frees_a_small_old_copy_only_if_asked(options, variable, frees):
    variables = {} if variable is None else {"GC_REALLOC_NO_FREE": variable}
    assert probe(options, "moved", 255, **variables).value == (256 if frees else 0)


def test_realloc_always_frees_an_old_copy_of_over_half_a_block():
    assert probe(DEFAULT, "moved", 8 * KIB - 1).value == 0
    assert probe(DEFAULT, "moved", 8 * KIB).value > 8 * KIB


def test_blocks_that_share_a_page_hash_entry_with_a_false_pointer_are_shunned():
    sharing = {-2048, -1024, 0, 1024, 2048}
    assert sharing & set(probe(SMALL, "shunned").rows[0]) == sharing
    assert sharing & set(probe(DEFAULT, "shunned").rows[0]) == {0}
    assert sharing & set(probe(LARGE, "shunned").rows[0]) == {0}


@pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="needs transparent huge pages"
)
def test_huge_pages_are_for_large_heaps_unless_disabled():
    unadvised, asked, refused = 0, 1, -1
    assert probe(DEFAULT, "huge-pages").rows[0][:2] == [unadvised, asked]
    assert probe(SMALL, "huge-pages").rows[0] == [refused, refused, refused]


@needs_linux
def test_a_kernel_that_cannot_disable_huge_pages_ends_the_program():
    result = try_probe(SMALL, "spacing", 16, PROBE_REFUSE_NOHUGEPAGE=1)
    assert result.returncode == 1
    assert "gc_disable_thp" in result.stderr
    assert probe(DEFAULT, "spacing", 16, PROBE_REFUSE_NOHUGEPAGE=1).value == 32
