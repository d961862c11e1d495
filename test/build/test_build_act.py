"""Tests an application's build_options. All but the first test need Acton."""

import json
import re

import pytest
from acton_syntax import SYNTAX

import acton_support
import support

SHOW = """
import acton.rts

def format_settings(cap: %(type)s) -> str:
    info = acton.rts.get_gc_info(cap)
    return "{info.block_size} {info.alloc_budget_percent} {info.mode}"
"""
MAIN = """
import acton.build
import library.show

actor main(env):
    %(start)s
        print(library.show.format_settings(env.%(attribute)s))
        for name, value in acton.build.options().items():
            print(name, value)
        env.exit(0)
"""
# Passes only on the default budget.
TESTS = """
import acton.rts
import testing

actor _test_budget(t: testing.EnvT):
    %(start)s
        percent = acton.rts.get_gc_info(t.env.%(attribute)s).alloc_budget_percent
        if percent == 250:
            t.success()
        else:
            t.failure(AssertionError("the budget is {percent}"))
"""
GETTERS = """
def print_getters() -> None:
    NotImplemented

actor main(env):
    action def __startup__():
        print_getters()
        env.exit(0)
"""
GETTERS_EXTENSION = r"""
#include <acton_gc_config.h>

void appQ_gettersQ___ext_init__(void) {}

B_NoneType appQ_gettersQ_print_getters(void) {
    printf("%u %u %d %d %lu %d %u\n", acton_gc_get_page_hash_table_log2(),
           acton_gc_get_block_size(), acton_gc_get_mark_range_stealing(), acton_gc_get_mark_bits(),
           acton_gc_get_initial_mark_stack_size(), acton_gc_get_end_padding(),
           acton_gc_get_thread_local_size_limit());
    fflush(stdout);
    return B_None;
}
"""
# Each set of options recompiles Acton's base, so one set has a non-default value of every option.
SHARED_OPTIONS = {
    "malloc": "mimalloc",
    "max_wthreads": 9,
    "gc_alloc_budget_percent": 100,
    "gc_block_size": 4096,
    "gc_bytes_per_marker": 1 << 20,
    "gc_disable_thp": True,
    "gc_heap_ceiling_percent": 60,
    "gc_heap_growth_divisor": 7,
    "gc_initial_mark_stack_size": 8192,
    "gc_mark_bit_per_object": True,
    "gc_mark_range_stealing": False,
    "gc_memory_limit": 1 << 33,
    "gc_no_thread_local_warmup": False,
    "gc_page_hash_table_log2": 18,
    "gc_realloc_no_free": False,
    "gc_thread_local_refill_blocks": 3,
    "gc_thread_local_size_limit": 1024,
    "gc_use_mark_bits": False,
}
TUNED_OPTIONS = {
    "0.33.0": SHARED_OPTIONS | {"gc_no_end_padding": False, "gc_mode": "generational"},
    "0.29.1": SHARED_OPTIONS,
}


@pytest.fixture
def project(acton):
    with acton.use_empty_project() as directory:
        yield directory


def format_options(options):
    return {name: support.option_text(value) for name, value in options.items()}


def test_parser():
    zig = [support.ROOT / "scripts/zig", "test", "--dep", "build_act"]
    modules = [
        "-Mroot=test/build/build_act_test.zig",
        "-Mbuild_act=build/acton/0.29.1/build_act.zig",
    ]
    support.output([*zig, *modules], cwd=support.ROOT, timeout=support.BUILD_TIMEOUT)


@pytest.mark.acton_version("0.29.1")
@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"gc_blok_size": "4096"', 'unknown option "gc_blok_size"; the nearest is gc_block_size'),
        ('"gc_block_size": "100"', 'gc_block_size cannot be "100": it must be 0, or a power'),
        ('"gc_block_size": 4096', "Build.act:3: gc_block_size cannot be 4096"),
        *[
            (f'"{name}": "true"', f"{name} is reserved")
            for name in [
                "target",
                "cpu",
                "ofmt",
                "dynamic-linker",
                "optimize",
                "db",
                "no_threads",
                "cpedantic",
                "acton_x",
            ]
        ],
    ],
)
def test_bad_entry_fails_the_build(acton, project, entry, expected):
    modules = {"empty.act": "x = 1\n"}
    acton_support.write_project(project, "app", modules, build_act=f"build_options = {{{entry}}}\n")
    result = acton.run_compiler(project, "build")
    assert result.returncode != 0
    assert expected in result.stdout + result.stderr


@pytest.mark.acton_version("0.33.0")
def test_tuned_options_cover_all_of_actons(acton):
    builder = (acton.stock_compiler.parent.parent / "builder/build.zig").read_text()
    names = set(re.findall(r'b\.option\([^,]+, "(?!acton_)(\w+)"', builder))
    assert names - {"db", "debug_all", "no_threads"} == TUNED_OPTIONS[acton.version].keys()


def test_root_options_govern_dependencies_and_a_change_rebuilds(acton, project):
    syntax, tuned_options = SYNTAX[acton.version], TUNED_OPTIONS[acton.version]
    conflicting = {"gc_alloc_budget_percent": 33, "gc_block_size": 65536}
    acton_support.write_project(
        project / "library", "library", {"show.act": SHOW % syntax}, build_options=conflicting
    )

    def build_and_run(options):
        """Returns the collector's settings, the reported options and stderr."""
        dependency = 'dependencies = {"library": (path="library")}\n'
        acton_support.write_project(
            project, "app", {"main.act": MAIN % syntax}, build_options=options, build_act=dependency
        )
        support.succeeded(acton.run_compiler(project, "build"))
        result = support.run([project / "out/bin/main"], env={"MIMALLOC_VERBOSE": 1})
        settings, *lines = support.succeeded(result).stdout.splitlines()
        return settings, dict(line.split() for line in lines), result.stderr

    settings, reported, stderr = build_and_run(tuned_options)
    assert settings == f"4096 100 {tuned_options.get('gc_mode', 'ordinary')}"
    expected = format_options(tuned_options)
    if acton.version == "0.33.0":
        del expected["malloc"]
        assert reported == expected
    else:
        assert reported.items() >= expected.items()
    assert stderr.count("mimalloc: process init") == 1

    settings, reported, stderr = build_and_run(None)
    assert settings == "16384 250 ordinary"
    assert reported["gc_no_end_padding"] == {"0.33.0": "true", "0.29.1": "false"}[acton.version]
    assert stderr == ""


@pytest.mark.acton_version("0.33.0")
def test_extension_reads_the_options_through_actons_getters(acton):
    modules = {"getters.act": GETTERS, "getters.ext.c": GETTERS_EXTENSION}
    programs = acton.build_modules(modules, name="app", build_options=TUNED_OPTIONS[acton.version])
    assert support.output([programs / "getters"]) == "18 4096 0 0 8192 1 1024\n"


def test_options_reach_tests_and_drop_their_cached_results(acton, project):
    def run_tests(options):
        modules = {"checks.act": TESTS % SYNTAX[acton.version]}
        acton_support.write_project(project, "app", modules, build_options=options)
        return acton.run_compiler(project, "test")

    support.succeeded(run_tests(None))
    assert "cached" in support.succeeded(run_tests(None)).stdout.lower()
    tuned = run_tests(TUNED_OPTIONS[acton.version])
    assert tuned.returncode != 0
    assert "the budget is 100" in tuned.stdout


@pytest.mark.acton_version("0.29.1")
def test_performance_recording_keeps_the_options(acton, project):
    tests = "import testing\n\ndef _test_sum():\n    testing.assertEqual(1 + 1, 2)\n"
    options = TUNED_OPTIONS[acton.version]
    acton_support.write_project(project, "app", {"checks.act": tests}, build_options=options)
    support.succeeded(
        acton.run_compiler(project, "test", "perf", "--record", "--optimize", "Debug")
    )
    [module] = json.loads((project / "perf_data").read_text()).values()
    [recording] = module.values()
    assert recording["build_options"].items() >= format_options(options).items()
