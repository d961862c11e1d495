"""Tests which options and targets the build accepts, and what it makes of them."""

import re

import pytest

import support


def header(**options):
    support.succeeded(support.try_build("headers", **options))
    text = (support.prefix(options) / "include/acton-rts/acton_rts_config.h").read_text()
    return {name.lower(): value for name, value in re.findall(r"#define RTS_CFG_(\w+) (.*)", text)}


def refusal(**options):
    result = support.try_build("headers", **options)
    assert result.returncode != 0
    return next(line for line in result.stderr.splitlines() if line.startswith("error: "))


def test_defaults():
    defaults = header()
    del defaults["version"]
    assert defaults == {
        "threads": "1",
        "actor_header_bytes": "88",
        "step_offset": "72",
        "write_barrier": "0",
        "malloc": '"libc"',
        "max_wthreads": "255",
        "gc_alloc_budget_percent": "250",
        "gc_block_size": "16384",
        "gc_bytes_per_marker": "4194304",
        "gc_dirty_tracking_backend": '"auto"',
        "gc_disable_thp": "0",
        "gc_heap_ceiling_percent": "75",
        "gc_heap_growth_divisor": "4",
        "gc_initial_mark_stack_size": "4194304",
        "gc_mark_bit_per_object": "0",
        "gc_mark_range_stealing": "1",
        "gc_memory_limit": "0",
        "gc_no_end_padding": "0",
        "gc_no_thread_local_warmup": "1",
        "gc_page_hash_table_log2": "21",
        "gc_realloc_no_free": "1",
        "gc_thread_local_refill_blocks": "16",
        "gc_thread_local_size_limit": "2048",
        "gc_use_mark_bits": "1",
    }


@pytest.mark.parametrize(
    ("options", "name", "value"),
    [
        ({"gc_block_size": 0}, "gc_block_size", "4096"),
        ({"gc_block_size": 8192}, "gc_thread_local_size_limit", "384"),
        ({"gc_block_size": 65536}, "gc_thread_local_size_limit", "2048"),
        ({"gc_thread_local_size_limit": 0}, "gc_thread_local_size_limit", "384"),
        ({"gc_thread_local_size_limit": 8192}, "gc_thread_local_size_limit", "8192"),
        (
            {"gc_block_size": 4096, "gc_thread_local_size_limit": 2048},
            "gc_thread_local_size_limit",
            "2048",
        ),
        ({"gc_initial_mark_stack_size": 0}, "gc_initial_mark_stack_size", "16384"),
        (
            {"gc_initial_mark_stack_size": 0, "gc_block_size": 0},
            "gc_initial_mark_stack_size",
            "4096",
        ),
        ({"gc_page_hash_table_log2": 1}, "gc_page_hash_table_log2", "1"),
        ({"gc_page_hash_table_log2": 30}, "gc_page_hash_table_log2", "30"),
        ({"gc_heap_ceiling_percent": 150}, "gc_heap_ceiling_percent", "150"),
        ({"gc_memory_limit": 2**32}, "gc_memory_limit", "4294967296ULL"),
        ({"max_wthreads": 4}, "max_wthreads", "4"),
        ({"max_wthreads": 65535}, "max_wthreads", "65535"),
        ({"gc_mark_bit_per_object": True, "gc_block_size": 32768}, "gc_mark_bit_per_object", "1"),
        (
            {"gc_dirty_tracking_backend": "soft_dirty", "target": "x86_64-linux-gnu.2.27"},
            "gc_dirty_tracking_backend",
            '"soft_dirty"',
        ),
        (
            {"gc_dirty_tracking_backend": "userfaultfd", "target": "aarch64-linux-gnu.2.34"},
            "gc_dirty_tracking_backend",
            '"userfaultfd"',
        ),
        ({"no_threads": True}, "threads", "0"),
        ({"write_barrier": True}, "write_barrier", "1"),
    ],
)
def test_value_in_effect(options, name, value):
    assert header(**options)[name] == value


@pytest.mark.parametrize(
    ("name", "values", "allowed"),
    [
        ("malloc", ["jemalloc", ""], "libc or mimalloc"),
        ("max_wthreads", [0, 3, 65536, "many"], "from 4 to 65535"),
        ("gc_use_mark_bits", ["yes", "1", "True"], "true or false"),
        ("gc_dirty_tracking_backend", ["mprotect"], "auto, soft_dirty or userfaultfd"),
        ("gc_page_hash_table_log2", [31, -1], "0, or an integer from 1 to 30"),
        ("gc_heap_growth_divisor", [-1, "1.5"], "an integer from 0"),
        ("gc_alloc_budget_percent", ["250%"], "an integer from 0"),
        ("gc_heap_ceiling_percent", [-5], "an integer from 0"),
        ("gc_memory_limit", ["4G", 2**64], "a number of bytes"),
        ("gc_bytes_per_marker", [2**64], "a number of bytes"),
        ("gc_block_size", [2048, 12288, 131072], "a power of two from 4096 to 65536"),
        ("gc_initial_mark_stack_size", [2048, 5000], "a power of two from 4096"),
        ("gc_thread_local_size_limit", [8, 1000], "a multiple of 16"),
        ("gc_thread_local_size_limit", [8208], "at most 8192, half of gc_block_size"),
        ("gc_thread_local_refill_blocks", [0, 33], "from 1 to 32"),
    ],
)
def test_bad_value_names_option_value_and_what_is_allowed(name, values, allowed):
    for value in values:
        message = refusal(**{name: value})
        assert f'{name} cannot be "{value}"' in message
        assert allowed in message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"gc_block_size": 65536, "gc_mark_bit_per_object": True}, "with gc_mark_bit_per_object"),
        ({"gc_block_size": 4096, "gc_thread_local_size_limit": 4096}, "at most 2048"),
        ({"gc_disable_thp": True, "target": "aarch64-macos"}, "needs a Linux target"),
        ({"gc_dirty_tracking_backend": "soft_dirty", "target": "aarch64-macos"}, "Linux GNU"),
        ({"gc_dirty_tracking_backend": "soft_dirty", "target": "x86_64-linux-musl"}, "Linux GNU"),
        ({"gc_dirty_tracking_backend": "userfaultfd", "target": "x86_64-linux-musl"}, "Linux GNU"),
        (
            {"gc_dirty_tracking_backend": "userfaultfd", "target": "x86_64-linux-gnu.2.33"},
            "needs 2.34",
        ),
        (
            {"malloc": "mimalloc", "target": "x86_64-windows-gnu"},
            "not support the target x86_64-windows",
        ),
        (
            {"gc_mark_range_stealing": True, "target": "wasm32-wasi"},
            "not support the target wasm32",
        ),
        ({"target": "riscv64-linux-gnu"}, "Linux or macOS, on x86_64 or aarch64"),
        ({"gc_blocksize": 4096}, 'unknown option "gc_blocksize"; the nearest is gc_block_size'),
        ({"GC_MEMORY_LIMIT": 1}, "the nearest is gc_memory_limit"),
        ({"max_threads": 8}, "the nearest is max_wthreads"),
        ({"gc_markers": 2}, "set GC_MARKERS when the program starts"),
        ({"gc_mode": "generational"}, "gc_mode is an option only under Acton 0.33.0"),
        ({"acton_modules": "x"}, "acton_modules is reserved"),
    ],
)
def test_refused(options, expected):
    assert expected in refusal(**options)
