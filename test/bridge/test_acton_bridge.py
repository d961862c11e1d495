"""acton.rts and acton.telemetry, with the real compiler."""

from pathlib import Path

import pytest

import support
import telemetry_support as telemetry

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def topics(acton):
    """The lines that inspect_runtime.act prints, by their first word."""
    program = acton.build_directory(PROGRAMS) / "inspect_runtime"
    lines = support.output([program, "--rts-wthreads=3"], env={"GC_MEMORY_LIMIT": "128M"})
    topics = {}
    for topic, rest in (line.split(" ", 1) for line in lines.splitlines()):
        topics.setdefault(topic, []).append(rest)
    return topics


def test_gc_info(acton, topics):
    end_padding = {"0.29.1": True, "0.33.0": False}[acton.version]
    assert topics["info"][0].startswith(f"ordinary auto none 16384 {end_padding} None")
    assert (
        telemetry.decode(telemetry.ours("GcInfo"), bytes.fromhex(topics["gc_info"][0])).markers > 0
    )
    snapshot = telemetry.decode(telemetry.ours("Snapshot"), bytes.fromhex(topics["snapshot"][0]))
    assert (snapshot.process.name, snapshot.gc.memory_limit) == ("inspect_runtime", 128 << 20)


def test_build_options(topics):
    assert topics["option"] == ["250"]


@pytest.mark.acton_version("0.29.1")
def test_what_stock_offers(topics):
    assert topics["times"] == ["True"] and topics["sizes"] == ["True True True True"]
    assert topics["stats"] == ["4 0"] and topics["handles"] == ["3"]


def test_the_census_finds_a_leak(topics):
    assert topics["growth"] == ["[('project.inspect_runtime.Leak', 50000)]"]


@pytest.mark.acton_version("0.33.0")
@pytest.mark.parametrize("name", ["float", "str", "dict table", "set table"])
def test_the_census_names_pointer_free_objects_and_hash_tables(topics, name):
    gains = {row[1]: int(row[0]) for row in (line.split(" ", 1) for line in topics["builtin"])}
    assert gains[name] == pytest.approx(10000, abs=200)


def test_samples_and_pressure(topics):
    assert topics["rejected"] == ["a period of 0", "a threshold of 0"]
    assert topics["sample"] == ["acton_rts.v1 4 request True"]
    assert topics["pressure"] == ["True", "False"]
