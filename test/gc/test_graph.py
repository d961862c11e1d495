"""Random object graphs, mutated by several threads, survive collection in every mode."""

import re

import pytest

import support

MODES = {
    "ordinary": {},
    "generational": {"GC_ENABLE_INCREMENTAL": 1, "GC_PAUSE_TIME_TARGET": 999999},
    "incremental": {"GC_ENABLE_INCREMENTAL": 1},
}

# Many collections, each with several markers and each checked.
STRESS = {
    "GC_ALLOC_BUDGET_PERCENT": 10,
    "GC_MIN_BYTES_ALLOCD": "256K",
    "GC_BYTES_PER_MARKER": 0,
    "GC_MARKERS": 5,
    "GC_VERIFY": 1,
}


def check_graphs(program, mode, seed):
    report = support.output([program, seed, 3, 60000], env=STRESS | MODES[mode], timeout=120)
    found = re.fullmatch(r"intact mode=(\w+) collections=(\d+) checked=(\d+)\n", report)
    if found[1] != mode:
        pytest.skip("this kernel tracks no writes")
    assert int(found[2]) >= 7
    assert int(found[3]) > 50000


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("mode", MODES)
def test_graphs_match_their_shadows(mode, seed):
    check_graphs(support.build("test/gc/graph_main"), mode, seed)
