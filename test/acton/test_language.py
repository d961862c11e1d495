"""Features of Acton 0.33.0 that need the runtime's support."""

import pytest

pytestmark = pytest.mark.acton_version("0.33.0")


def test_after_now_counts_from_the_present_and_not_from_the_baseline(programs):
    assert programs.get_lines("language", "after_now") == ["after", "after now"]


def test_a_pure_function_used_as_an_action_returns_a_completed_future(programs):
    assert programs.get_lines("language", "pure_action") == ["42 42 8"]


@pytest.mark.parametrize("kind", ["list", "str", "bytearray"])
@pytest.mark.parametrize(
    ("length", "limit"),
    [(1 << 50, {}), (1 << 28, {"GC_MAXIMUM_HEAP_SIZE": "64M"})],
    ids=["above-address-space", "above-heap-limit"],
)
def test_a_failed_large_allocation_raises_memory_error(programs, gc_mode, kind, length, limit):
    output = programs.get_lines("language", kind, length, env=gc_mode | limit)
    assert output == ["MemoryError", "1000"]
