"""Runs BDWGC's own test programs on our collector."""

import pytest

import support

# All that BDWGC's `make check` runs in a configuration like ours.
PROGRAMS = [
    "test",
    "disclaim_bench",
    "disclaim_test",
    "disclaim_weakmap_test",
    "huge_test",
    "initsecondarythread",
    "leak_test",
    "middle",
    "realloc_test",
    "smash_test",
    "staticrootstest",
    "subthread_create",
    "test_atomic_ops",
    "thread_leak_test",
    "threadkey_test",
]
BLOCKS = {"default": {}, "4k": {"gc_block_size": 4096}, "64k": {"gc_block_size": 65536}}


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("blocks", BLOCKS)
def test_bdwgc_program(blocks, program):
    # gctest bounds the heap for BDWGC's own, smaller budget. At 250%, the 64 KiB blocks that its six
    # threads hold bring the heap to within a few percent of that bound, either side.
    variables = {"GC_ALLOC_BUDGET_PERCENT": 150} if (blocks, program) == ("64k", "test") else {}
    built = support.build(f"test/bdwgc/{program}", **BLOCKS[blocks])
    support.output([built], env=variables, timeout=180)
