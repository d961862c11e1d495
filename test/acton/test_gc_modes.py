"""The ACTON_GC_* variables, and collection with the compiler's write barrier."""

import re

import pytest

pytestmark = pytest.mark.acton_version("0.33.0")

# Without threads there is no concurrent marking, and so no pause target.
with_threads = pytest.mark.parametrize("programs", ["debug", "release"], indirect=True)


def parse_variables(text):
    pairs = (assignment.split("=") for assignment in text.split())
    return {f"ACTON_GC_{name}": value for name, value in pairs}


# acton.rts rounds the pause target up to an integer; env.rts has it as a float.
@with_threads
@pytest.mark.parametrize(
    ("variables", "mode", "pause_target_ms", "exact_pause_target_ms"),
    [
        ("", "ordinary", None, None),
        ("MODE= PAUSE_MS= CHECK=", "ordinary", None, None),
        ("MODE=ordinary PAUSE_MS=7", "ordinary", None, None),
        ("MODE=generational", "generational", 50, 50),
        ("MODE=generational PAUSE_MS=2.5", "generational", 3, 2.5),
        ("MODE=generational PAUSE_MS=0", "generational", None, None),
        ("MODE=incremental PAUSE_MS=7", "incremental", 7, 7),
        ("CHECK=0", "ordinary", None, None),
        ("CHECK=1", "generational", 1, 1),
        ("CHECK=1 PAUSE_MS=4", "generational", 4, 4),
        ("CHECK=1 MODE=incremental", "incremental", 1, 1),
    ],
)
def test_valid_variables(programs, variables, mode, pause_target_ms, exact_pause_target_ms):
    lines = programs.get_lines("gc_modes", "info", env=parse_variables(variables))
    backend = "none" if mode == "ordinary" else "manual"
    assert lines[0] == f"{mode} {backend} {pause_target_ms}"
    builtin_mode, builtin_backend, target = lines[1].split()
    assert (builtin_mode, builtin_backend) == (mode, backend)
    assert (None if target == "None" else float(target)) == exact_pause_target_ms


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("MODE=concurrent", "ACTON_GC_MODE must be ordinary, generational or incremental"),
        ("MODE=ordinary CHECK=1", "ACTON_GC_CHECK=1 needs generational"),
        *[
            (f"MODE=generational PAUSE_MS={value}", "ACTON_GC_PAUSE_MS must be a number")
            for value in ["fast", "-1", "5ms", "1e3", "nan", ".", "1.2.3"]
        ],
    ],
)
def test_invalid_variables(programs, variables, expected):
    result = programs.run("gc_modes", "info", env=parse_variables(variables))
    assert (result.returncode, result.stdout) == (1, "")
    assert expected in result.stderr


@pytest.mark.parametrize(
    ("variables", "cycle_kind", "cycle_kind_without_threads"),
    [
        ("MODE=ordinary", "full", "full"),
        ("MODE=generational CHECK=1 PAUSE_MS=0", "minor", "minor"),
        ("MODE=generational CHECK=1", "(minor|concurrent)", "minor"),
        ("MODE=incremental CHECK=1", "concurrent", "minor"),
    ],
)
def test_large_dicts_sets_and_messages_pass_the_verifier(
    programs, variables, cycle_kind, cycle_kind_without_threads
):
    env = parse_variables(variables) | {"GC_VERIFY": 1}
    intact_counts, cycle_kinds = programs.get_lines("gc_modes", "churn", env=env)
    assert intact_counts == str([20000] * 4)
    has_threads = programs.build_mode != "no-threads"
    assert re.search(cycle_kind if has_threads else cycle_kind_without_threads, cycle_kinds)


def test_the_check_accepts_a_c_extension_with_the_write_barrier(programs):
    assert programs.get_lines("gc_modes", "barrier", env={"ACTON_GC_CHECK": 1}) == ["True"]


def test_the_check_exits_with_70_for_a_c_extension_without_the_write_barrier(programs):
    assert programs.get_lines("gc_modes", "no_barrier") == ["True"]
    result = programs.run("gc_modes", "no_barrier", env={"ACTON_GC_CHECK": 1})
    assert (result.returncode, result.stdout) == (70, "")
    assert "write barrier" in result.stderr
