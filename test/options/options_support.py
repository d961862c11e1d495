"""The few configurations that between them change every option, and how to probe one."""

import platform
import re
import sys
from dataclasses import dataclass

import pytest

import support

LINUX = sys.platform == "linux"
GLIBC = tuple(map(int, re.findall(r"\d+", platform.libc_ver()[1])))
needs_linux = pytest.mark.skipif(not LINUX, reason="needs Linux")

DEFAULT = {}

# Close to BDWGC's own choices. Each option that a variable overrides differs from its default here.
SMALL = {
    "gc_block_size": 4096,
    "gc_use_mark_bits": False,
    "gc_page_hash_table_log2": 10,
    "gc_mark_range_stealing": False,
    "gc_initial_mark_stack_size": 4096,
    "gc_no_end_padding": True,
    "max_wthreads": 4,
    "gc_alloc_budget_percent": 100,
    "gc_heap_ceiling_percent": 0,
    "gc_heap_growth_divisor": 0,
    "gc_bytes_per_marker": 0,
    "gc_thread_local_refill_blocks": 4,
    "gc_no_thread_local_warmup": False,
    "gc_realloc_no_free": False,
    **({"gc_disable_thp": True} if LINUX else {}),
    **({"gc_dirty_tracking_backend": "soft_dirty"} if GLIBC else {}),
}

LARGE = {
    "gc_block_size": 32768,
    "gc_mark_bit_per_object": True,
    "gc_page_hash_table_log2": 23,
    "gc_thread_local_size_limit": 8192,
    "max_wthreads": 1023,
    "gc_memory_limit": 320 << 20,
    "gc_heap_ceiling_percent": 60,
    **({"gc_dirty_tracking_backend": "userfaultfd"} if GLIBC >= (2, 34) else {}),
}

HUGE_BLOCKS = {"gc_block_size": 65536}


@dataclass
class Seen:
    rows: list
    log: str

    @property
    def value(self):
        ((value,),) = self.rows
        return value

    def logged(self, pattern):
        """The groups of each match in the log, with numbers as numbers."""
        matches = re.finditer(pattern, self.log)
        return [tuple(int(g) if g.isdigit() else g for g in match.groups()) for match in matches]


def try_probe(options, *arguments, **variables):
    # No such directory: the limits of the container that runs the tests stay out of sight.
    env = {"GC_SYSTEM_ROOT": "/nonexistent", "GC_PRINT_STATS": 1, **variables}
    return support.run([support.build("test/options/probe_main", **options), *arguments], env=env)


def probe(options, *arguments, **variables):
    result = support.succeeded(try_probe(options, *arguments, **variables))
    rows = [list(map(int, line.split())) for line in result.stdout.splitlines()]
    return Seen(rows, result.stderr)


def lay_out(root, files):
    """Makes a directory for GC_SYSTEM_ROOT."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
