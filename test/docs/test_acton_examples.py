"""Builds the manual's Acton examples. test/build/test_package.py builds those in C and Zig.

A `python` block is in Acton 0.33.0's syntax, and a `python acton-0.29.1` block in that version's.
"""

import pytest

import support
from docs_support import blocks

MODULES = "docs/acton-rts-module.md"


def build_examples(acton, modules):
    """Builds `modules` with the manual's example of build options."""
    [options] = blocks("docs/build-options.md", "python")
    return acton.build_modules(modules, name="app", build_act=options)


def check_info_example(program):
    result = support.succeeded(support.run([program], env={"MIMALLOC_VERBOSE": 1}))
    assert result.stdout.startswith("ordinary none ") and "mimalloc:" in result.stderr


@pytest.mark.acton_version("0.33.0")
def test_the_readmes_program_prints_what_it_shows(acton, tmp_path):
    [program], [console] = blocks("README.md", "python"), blocks("README.md", "console")
    (tmp_path / "info.act").write_text(program)
    support.succeeded(acton.run_compiler(tmp_path, "info.act"))
    for transcript in console.split("$ ")[1:]:
        command, expected = transcript.split("\n", 1)
        assert support.output(["sh", "-c", command], cwd=tmp_path) == expected


@pytest.mark.acton_version("0.33.0")
def test_the_modules_examples(acton):
    info, watcher, leak = blocks(MODULES, "python")
    programs = build_examples(acton, {"info.act": info, "watcher.act": watcher, "leak.act": leak})
    check_info_example(programs / "info")
    assert (programs / "watcher").exists()
    assert support.output([programs / "leak"]).startswith("app.leak.Visitor 1000 ")


@pytest.mark.acton_version("0.29.1")
def test_the_modules_example_for_the_older_version(acton):
    [info] = blocks(MODULES, "python acton-0.29.1")
    check_info_example(build_examples(acton, {"info.act": info}) / "info")
