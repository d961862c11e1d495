"""Cases of the other areas' C tests, again in the modes and with the backend that they leave out."""

import pytest

import support

CASES = {
    "gc/memory": [
        "the_maximum_heap_size_ends_in_one_report",
        "a_limited_address_space_ends_in_one_report",
        "an_absurd_size_ends_in_the_same_report",
    ],
    "gc/cleanup": ["none_runs_inside_an_allocation"],
    "rts/await": ["a_waiter_resumes_only_when_its_sends_are_delivered"],
    "rts/fairness": [
        "endless_pairs_all_advance_on_one_worker",
        "endless_pairs_all_advance_on_eight_workers",
        "timers_and_sigterm_get_through_endless_work",
    ],
    "rts/message": ["the_first_exit_wins_and_no_step_follows_it"],
    "rts/stats": ["gauges_follow_the_backlog_of_a_slow_consumer"],
    "rts/stress": ["random_actors_on_seven_workers"],
    "rts/timer": ["timers_fire_in_order_and_never_early"],
    "rts/worker": ["io_goes_on_while_every_worker_is_saturated"],
}


@pytest.mark.parametrize("mode", ["generational", "incremental"])
@pytest.mark.parametrize(("name", "case"), [(n, c) for n, cases in CASES.items() for c in cases])
def test_with_write_tracking(name, case, mode):
    result = support.run([support.build(f"test/{name}_test"), case], env=support.GC_MODES[mode])
    support.skip_without_tracking(result.stderr)
    support.succeeded(result)


@pytest.mark.parametrize(
    "case",
    [
        "objects_held_only_by_old_ones_survive_minor_collections",
        "objects_held_only_by_old_ones_survive_concurrent_cycles",
        "system_calls_write_to_the_heap_in_generational_mode",
        "system_calls_write_to_the_heap_in_incremental_mode",
    ],
)
def test_with_soft_dirty_bits(case):
    program = support.build("test/gc/modes_test", gc_dirty_tracking_backend="soft_dirty")
    result = support.run([program, case])
    if "the kernel refuses the soft_dirty backend" in result.stderr:
        pytest.skip("this kernel has no soft-dirty bits")
    support.succeeded(result)
