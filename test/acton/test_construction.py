"""Synchronous construction: nested constructors are one transaction."""

import pytest

pytestmark = pytest.mark.acton_version("0.33.0")


def test_staged_sends_keep_their_order_and_follow_startup(programs, gc_mode):
    _, events, child_mailbox = programs.get_lines("construction", "order", env=gc_mode)
    assert events.split(", ") == [
        "earlier send of creator",
        "first send of parent",
        "send of first child",
        "send of second child",
        "last send of parent",
        "later send of creator",
    ]
    assert child_mailbox == "startup, staged send"


def test_startups_are_sent_as_constructors_finish_and_before_staged_sends(programs):
    flags = [] if programs.build_mode == "no-threads" else ["--rts-wthreads=1"]
    _, events = programs.get_lines("construction", "startups", *flags)
    assert events == "NLL NLR NL NRL NRR NR N staged"


# "caught": an inner caller catches the exception, and the outermost constructor raises it again.
# "continued": after that catch, the next nested constructor raises it again.
@pytest.mark.parametrize("scenario", ["failure", "caught", "continued"])
def test_a_failure_discards_sends_startups_and_finalizers(programs, gc_mode, scenario):
    _, errors, events = programs.get_lines("construction", scenario, env=gc_mode)
    assert errors == "100 constructor failed"
    assert events.split(", ") == [
        "cleanup of committed",
        "earlier send of creator",
        "send of committed",
        "startup of committed",
    ]


def test_a_failure_at_boot_is_reported_and_no_actor_runs(programs):
    result = programs.run("construction", "boot")
    heading = "Unhandled exception during actor construction at startup:"
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"{heading}\n  ValueError: constructor failed\n"
