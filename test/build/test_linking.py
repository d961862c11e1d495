"""Tests what ends up in an executable. Most of these need Acton."""

import platform
import re

import pytest
from acton_syntax import SYNTAX

import acton_support
import support

GC_INFO = """
import acton.rts

actor main(env):
    %(start)s
        info = acton.rts.get_gc_info(env.%(attribute)s)
        print(info.mode)
        print(info.configured_backend)
        print(info.backend)
        env.exit(0)
"""
LISTS = """
def total(rounds: int) -> int:
    length = 0
    for i in range(rounds):
        length += len([str(i), "x"])
    return length
"""
USES_LISTS = """
import acton.rts
import lists

actor main(env):
    %(start)s
        print(lists.total(1000000), acton.rts.get_gc_info(env.%(attribute)s).collections > 0)
        env.exit(0)
"""


def routines_from_glibc(*command):
    """The names that the dynamic loader binds to glibc for this program."""
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("this is not a glibc system")
    log = support.run(command, env={"LD_DEBUG": "bindings", "LD_BIND_NOW": 1}).stderr
    bound = [line for line in log.splitlines() if f"file {command[0]} " in line]
    return {line.split("`")[1].split("'")[0] for line in bound if "libc.so" in line}


ROUTINES = {"memcpy", "memmove", "memset", "memcmp", "strlen"}


def test_c_program_uses_glibcs_routines():
    program = support.build("test/build/routines_main")
    assert support.output([program, "abc"]) == "aabc-- 1 1\n"
    assert routines_from_glibc(program, "abc") >= ROUTINES


@pytest.mark.parametrize("flags", [(), ("--release",), ("--no-threads",), ("--db",)], ids=str)
def test_acton_program(acton, flags):
    program = acton.build_program(GC_INFO % SYNTAX[acton.version], *flags)
    assert support.output([program]) == "ordinary\nauto\nnone\n"
    assert routines_from_glibc(program) >= ROUTINES


def test_module_in_a_shared_library_allocates_from_the_one_heap(acton):
    with acton.use_empty_project() as project:
        modules = {"lists.act": LISTS, "main.act": USES_LISTS % SYNTAX[acton.version]}
        libraries = 'libraries = {"lists": (modules=["lists"], linkage="dynamic")}\n'
        acton_support.write_project(project, "app", modules, build_act=libraries)
        support.succeeded(acton.run_compiler(project, "build"))
        assert list((project / "out/lib").glob("liblists.[sd]*"))
        assert support.output([project / "out/bin/main"]) == "2000000 True\n"


@pytest.mark.acton_version("0.33.0")
def test_new_project_reuses_one_copy_of_each_library(acton, tmp_path):
    source = GC_INFO % SYNTAX[acton.version]
    acton.build_program(source)
    acton_support.write_project(tmp_path, "other", {"main.act": source})
    summary = support.succeeded(acton.run_compiler(tmp_path, "build", "--timing")).stdout
    # Zig's summary has one line with a result for each step.
    for library in ["Acton", "acton-rts", "uv", "mbedtls", "protobuf-c", "yyjson"]:
        results = re.findall(rf"compile lib {library} \S+ \S+ (cached|success)", summary)
        assert results == ["cached"], summary
