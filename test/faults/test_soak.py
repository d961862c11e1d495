"""A mixed load loses no message, and its memory and descriptors stay flat.

`make soak` runs this for SOAK_SECONDS. All the programs run side by side.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import soak

import acton_support
import support
from telemetry_support import free_port

SECONDS = int(os.environ.get("SOAK_SECONDS", 5))
SEED = int(os.environ.get("SOAK_SEED", 1))
PROGRAMS = Path(__file__).parent / "programs"
LANGUAGES = ["c", *(f"acton-{version}" for version in acton_support.VERSIONS)]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="counts descriptors in /proc")


@pytest.fixture(scope="module")
def runs(request):
    """Runs the programs of all the selected test_soak cases side by side."""
    cases = [item for item in request.session.items if "runs" in getattr(item, "fixturenames", [])]
    programs = {}
    for language in {case.callspec.params["language"] for case in cases}:
        if language == "c":
            programs[language] = support.build("test/faults/soak_main")
        elif acton_support.find_stock_compiler(version := language.removeprefix("acton-")):
            acton = acton_support.get_acton(version)
            programs[language] = acton.build_directory(PROGRAMS, "--release") / "soak"
    with ThreadPoolExecutor(len(LANGUAGES) * len(support.GC_MODES)) as pool:
        return {
            (language, mode): pool.submit(
                soak.observe, [program, SEED, SECONDS, free_port()], SECONDS, mode
            )
            for language, program in programs.items()
            for mode in support.GC_MODES
        }


@pytest.mark.parametrize("mode", support.GC_MODES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_soak(runs, language, mode):
    if (language, mode) not in runs:
        pytest.skip(f"{language} is not on PATH")
    run = runs[language, mode].result()
    support.skip_without_tracking(run.errors)
    problems = run.problems()
    if run.metrics and len(run.samples["live"]) >= 4:
        print(f"\n{language}, {mode} mode, seed {SEED}, {SECONDS} s\n{run.summary()}")
    assert problems == []
    assert run.cycles(soak.CYCLE_KINDS[mode]) > 0


def made_up_run(**changes):
    samples = {"resident": [20 * soak.MIB] * 100, "live": [0] * 100, "descriptors": [30] * 100}
    jobs = changes.pop("jobs", {"relays": (9, 9)})
    return soak.Run(1200, jobs=jobs, samples=samples | changes)


def test_the_verdict_notices_a_lost_message_and_each_leak():
    assert made_up_run().problems() == []
    assert made_up_run(jobs={"relays": (9, 8)}).problems() == ["8 of 9 relays ended"]
    for name, step in [("resident", soak.MIB), ("live", 50_000), ("descriptors", 0.1)]:
        (problem,) = made_up_run(**{name: [i * step for i in range(100)]}).problems()
        assert problem.startswith(f"{name} grew")
