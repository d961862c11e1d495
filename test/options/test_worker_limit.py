"""max_wthreads: how many worker threads a program can start."""

import resource

import pytest
from options_support import DEFAULT, LARGE, SMALL

import support


def run(options, *flags):
    return support.run([support.build("test/options/workers_main", **options), *flags])


@pytest.mark.parametrize(("options", "workers"), [(SMALL, 4), (DEFAULT, 255), (LARGE, 1000)])
def test_each_worker_up_to_the_limit_runs_actors(options, workers):
    if 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 6 * workers:
        pytest.skip("the limit on open files is too low")
    assert support.succeeded(run(options, f"--rts-wthreads={workers}")).stdout == f"{workers}\n"


@pytest.mark.parametrize(("options", "limit"), [(SMALL, 4), (DEFAULT, 255), (LARGE, 1023)])
def test_one_more_is_an_error_at_start_up(options, limit):
    result = run(options, f"--rts-wthreads={limit + 1}")
    assert (result.returncode, result.stdout) == (1, "")
    assert "--rts-wthreads" in result.stderr
    assert f"{limit}" in result.stderr.replace(f"{limit + 1}", "")


def test_the_lowest_limit_gives_four_workers_on_any_machine():
    assert support.succeeded(run(SMALL)).stdout == "4\n"
