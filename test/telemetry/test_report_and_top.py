"""What `acton-rts report` and `acton-rts top` show."""

import fcntl
import html.parser
import os
import pty
import select
import struct
import subprocess
import termios

import pytest

import support
import telemetry_support as telemetry
from telemetry_support import Subject, tool

SECOND, MS, MIB = 10**9, 10**6, 1 << 20


def calm(second):
    """A snapshot of a program that needs no advice."""
    cycle = {"number": second, "end_uptime_ns": second * SECOND, "live_bytes": 100 * MIB}
    return telemetry.ours("Snapshot")(
        schema="acton_rts.v1",
        process={"name": "calm", "uptime_ns": second * SECOND, "rss_bytes": 400 * MIB},
        gc={
            "mode": "ordinary",
            "backend": "none",
            "alloc_budget_percent": 250,
            "memory_limit": 1024 * MIB,
            "heap_ceiling_percent": 75,
            "allocated_bytes": second * 8 * MIB,
            "collections": second,
            "gc_cpu_ns": SECOND,
        },
        collector={"pauses": {"count": second}, "stops": {}, "recent_cycles": [cycle]},
        scheduler={"delays": {}, "workers": [{}, {}]},
    )


def report(tmp_path, change=lambda snapshot: None, seconds=20):
    snapshots = [calm(second) for second in range(1, seconds + 1)]
    for snapshot in snapshots:
        change(snapshot)
    path = tmp_path / "run.pb"
    path.write_bytes(b"".join(map(telemetry.delimited, snapshots)))
    printed = support.succeeded(tool("report", path)).stdout
    return " ".join(printed.split()), (tmp_path / "run.pb.html").read_text()


def merging(**fields):
    return lambda snapshot: snapshot.MergeFrom(type(snapshot)(**fields))


def costly(rule="percent", cause="allocation"):
    return merging(
        collector={
            "cpu_share": 0.3,
            "cycles_by_rule": [{"name": rule, "count": 20}],
            "cycles_by_cause": [{"name": cause, "count": 20}],
        }
    )


def leaking(snapshot):
    snapshot.collector.recent_cycles[0].live_bytes = snapshot.gc.collections * 10 * MIB


SATURATED = {"workers": [{"busy_ns": 40 * SECOND}], "delays": {"p99_ns": 20 * MS}}


@pytest.mark.parametrize(
    "change, advice",
    [
        (merging(), "Nothing in these figures"),
        (
            costly(),
            "GC_ALLOC_BUDGET_PERCENT=500 would collect half as often, with a heap of up to 600",
        ),
        (costly("minimum"), "GC_MIN_BYTES_ALLOCD=32M"),
        (costly("ceiling"), "A limit of 800 MiB"),
        (costly("floor"), "Memory was short in 20 collections"),
        (costly(cause="request"), "asked for most collections itself"),
        (merging(collector={"pauses": {"p99_ns": 50 * MS}}), "GC_ENABLE_INCREMENTAL=1"),
        (
            merging(gc={"mode": "generational"}, collector={"pauses": {"p99_ns": 50 * MS}}),
            "GC_PAUSE_TIME_TARGET=1",
        ),
        (merging(collector={"stops": {"p99_ns": 5 * MS}}), "took up to 5 ms to stop"),
        (merging(collector={"missed_pause_targets": 4}), "4 of 20 pauses missed"),
        (merging(collector={"ceiling_pauses": 2}), "during 2 collections"),
        (leaking, "Live data was still growing"),
        (merging(scheduler={"mailbox_backlog": 50000}), "50k messages waiting"),
        (merging(scheduler=SATURATED), "waited up to 20 ms"),
        (merging(scheduler={"unhandled_exceptions": 3}), "unhandled exception: 3"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_advice_follows_from_the_figures(tmp_path, change, advice):
    printed, page = report(tmp_path, change)
    assert advice in printed and advice in page


def test_summary(tmp_path):
    printed, _ = report(tmp_path)
    assert "20 s from 1970-01-01 00:00:00 UTC, 20 snapshots" in printed
    assert "400 MiB resident" in printed and "100 MiB live" in printed
    assert "Allocated 160 MiB, at 8 MiB/s" in printed


def test_a_long_run_makes_a_small_page_that_keeps_its_spike(tmp_path):
    def spike(snapshot):
        pause = 900 * MS if snapshot.gc.collections == 7777 else MS
        snapshot.collector.recent_cycles[0].pause_ns = pause

    _, page = report(tmp_path, spike, seconds=20000)
    assert len(page) < 200000
    assert ">1 s</text>" in page


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_the_page_loads_nothing(tmp_path):
    name = telemetry.HOSTILE_NAME_AS_UTF8
    printed, text = report(
        tmp_path,
        merging(
            process={"name": name},
            gc={"mode": name},
            collector={"cycles_by_kind": [{"name": name, "count": 1}]},
            scheduler={"mailbox_backlog": 50000, "longest_mailbox_class": name},
        ),
    )
    page, shown = Page(text), 'a"b\\c?<script>&?[2J?'
    assert printed.count(shown) == 4 and page.text.count(shown) == 5
    assert "script" not in page.tags and not page.attributes & {"src", "href"}
    assert text.count("<svg") == 6


def test_report_errors(tmp_path):
    report(tmp_path)
    path, empty = tmp_path / "run.pb", tmp_path / "empty"
    empty.touch()
    for arguments, message in [
        ([], "needs one telemetry file"),
        ([tmp_path / "absent"], "No such file"),
        ([tmp_path], "Is a directory"),
        ([empty], "no whole snapshot"),
        ([path, "--run=0"], "--run must be"),
        ([path, "--html", tmp_path / "absent/page"], "cannot write"),
        ([path, "--html", path], "over the telemetry file"),
    ]:
        result = tool("report", *arguments)
        assert result.returncode == 1 and message in result.stderr


def test_top_prints_plain_text_into_a_pipe():
    with Subject("churn", "backlog", "--rts-wthreads=3", name=telemetry.HOSTILE_NAME) as subject:
        telemetry.eventually(lambda: subject.snapshot().scheduler.longest_mailbox, "the backlog")
        screen = support.succeeded(tool("top", "--once", "--interval=0.05", subject.port)).stdout
    assert "\x1b" not in screen and max(map(len, screen.splitlines())) <= 80
    assert f"pid {subject.process.pid}" in screen and "100 for one FAQ_Subject" in screen
    assert "\n     3  " in screen and "request" in screen


def test_top_on_a_terminal_outlives_the_program_and_restores_the_terminal():
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 20, 80, 0, 0))
    settings = termios.tcgetattr(slave)

    def read_until(text):
        seen = b""
        while text not in seen:
            assert select.select([master], [], [], telemetry.PATIENCE)[0], seen
            seen += os.read(master, 1 << 16)

    with Subject("--rts-wthreads=30") as subject:
        command = [support.build("bin/acton-rts"), "top", "--interval=0.05", str(subject.port)]
        top = subprocess.Popen(command, stdin=slave, stdout=slave)
        try:
            read_until(b"and 30 more")
            subject.stop()
            read_until(b"No answer")
            os.write(master, b"q")
            read_until(b"\x1b[?1049l")
            assert top.wait(telemetry.PATIENCE) == 0
        finally:
            top.kill()
    assert termios.tcgetattr(slave) == settings


def test_top_errors():
    with Subject() as subject:
        subject.stop()
    assert "Connection refused" in tool("top", subject.port).stderr
    assert "not a [HOST:]PORT" in tool("top", "nonsense").stderr
    assert "--interval must be" in tool("top", "--interval=0", subject.port).stderr
