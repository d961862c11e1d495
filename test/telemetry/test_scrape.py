"""The metrics listener: its formats, its limits, and what it does while workers cannot."""

import contextlib
import math
import re
import socket

import pytest

import support
import telemetry_support as telemetry
from telemetry_support import Subject, eventually, get

PROTOBUF = (
    "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited"
)
REQUEST = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture(scope="module")
def subject():
    deeds = ["churn", "freeze", "fail", "backlog"]
    with Subject(*deeds, name=telemetry.HOSTILE_NAME) as running:
        eventually(lambda: running.snapshot().scheduler.longest_mailbox, "the backlog")
        eventually(lambda: running.snapshot().scheduler.unhandled_exceptions, "the failure")
        yield running


def series_of(subject):
    lines = get(subject.port, "/metrics").body.decode().split("\n")[:-1]
    return {name: float(value) for name, value in (x.rsplit(" ", 1) for x in lines if x[0] != "#")}


def families_of(subject):
    body = get(subject.port, "/metrics", {"Accept": PROTOBUF}).body
    families = telemetry.decode_delimited(telemetry.metric_family(), body)
    return {family.name: family for family in families}


def connect(subject):
    return socket.create_connection(("127.0.0.1", subject.port), timeout=telemetry.PATIENCE)


def all_replies(client):
    chunks = []
    with contextlib.suppress(ConnectionResetError):
        while chunk := client.recv(1 << 16):
            chunks.append(chunk)
    return b"".join(chunks)


def test_promtool_accepts_the_text(subject):
    promtool = telemetry.obtained("promtool/usr/bin/promtool")
    text = get(subject.port, "/metrics").body.decode()
    support.output([promtool, "check", "metrics"], stdin=text)


def test_text_has_the_schedulers_figures(subject):
    series = series_of(subject)
    assert series["acton_mailbox_backlog"] == series["acton_mailbox_longest"] == 100
    assert series["acton_timers_pending"] == series["acton_exceptions_unhandled_total"] == 1
    assert series["acton_actors_created_total"] == 3
    assert sum(n for name, n in series.items() if name.startswith("acton_worker_steps")) == 3


def test_a_name_stays_text(subject):
    escaped = r'program="a\"b\\c\n<script>&' + '\x1b[2J?"'
    assert escaped in get(subject.port, "/metrics").body.decode()
    labels = families_of(subject)["acton_runtime_info"].metric[0].label
    assert (labels[0].name, labels[0].value) == ("program", telemetry.HOSTILE_NAME_AS_UTF8)


def test_both_formats_have_the_same_metrics(subject):
    text = get(subject.port, "/metrics").body.decode()
    kinds = {0: "counter", 1: "gauge", 4: "histogram"}
    listed = [(name, kinds[family.type]) for name, family in families_of(subject).items()]
    assert listed == re.findall(r"^# TYPE (\S+) (\S+)$", text, re.MULTILINE)


def test_native_and_classic_buckets_agree(subject):
    histogram = families_of(subject)["acton_gc_pause_duration_seconds"].metric[0].histogram
    (span,) = histogram.positive_span
    count, upper_bounds = 0, []
    for index, delta in enumerate(histogram.positive_delta, span.offset):
        count += delta
        upper_bounds += [2 ** (index / 2**histogram.schema)] * count
    assert len(upper_bounds) == histogram.sample_count == int(subject.info["collections"])
    longest = int(subject.info["pause_max_ns"]) / 1e9
    assert upper_bounds[-1] == pytest.approx(2 ** (math.ceil(math.log2(longest) * 8) / 8))
    series = series_of(subject)
    for bucket in histogram.bucket:
        expected = sum(bound <= bucket.upper_bound for bound in upper_bounds)
        name = f'acton_gc_pause_duration_seconds_bucket{{le="{bucket.upper_bound:.15g}"}}'
        assert bucket.cumulative_count == series[name] == expected


@pytest.mark.parametrize(
    "accept, protobuf",
    [
        ("*/*", False),
        ("application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5", False),
        (f"{PROTOBUF},application/openmetrics-text;q=0.8,text/plain;q=0.5,*/*;q=0.1", True),
        (f"text/plain;q=0.3, {PROTOBUF.replace(';', '; ')}; q=0.5", True),
        (f"{PROTOBUF};q=0.2,text/plain", False),
        (f"{PROTOBUF};q=0", False),
        (PROTOBUF.replace("delimited", "text"), False),
    ],
)
def test_negotiation(subject, accept, protobuf):
    media = get(subject.port, "/metrics", {"Accept": accept}).getheader("Content-Type")
    assert media.startswith("application/vnd.google.protobuf" if protobuf else "text/plain")


@pytest.mark.parametrize(
    "request_bytes, status",
    [
        (b"GET /metrics?x=1 HTTP/1.0\r\n\r\n", 200),
        (b"GET /other HTTP/1.0\r\n\r\n", 404),
        (b"DELETE /metrics HTTP/1.0\r\n\r\n", 405),
        (b"\x16\x03\x01 not HTTP", 400),
        (b"GET /metrics HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", 400),
        (b"GET /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
        (b"GET /metrics HTTP/1.1\r\nCookie: ".ljust(8192, b"x"), 431),
    ],
    ids=lambda value: str(value)[:30],
)
def test_statuses(subject, request_bytes, status):
    with connect(subject) as client:
        client.sendall(request_bytes)
        assert all_replies(client).startswith(b"HTTP/1.1 %d " % status)


def test_requests_may_come_in_pieces_or_all_at_once(subject):
    with connect(subject) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in REQUEST:
            client.sendall(bytes([byte]))
        client.sendall(REQUEST * 300 + b"HEAD /metrics HTTP/1.0\r\n\r\n")
        replies = all_replies(client)
    assert replies.count(b"HTTP/1.1 200 OK") == 302
    assert replies.count(b"# TYPE acton_runtime_info") == 301


def test_slow_clients_are_dropped_and_hold_up_nobody(subject):
    with connect(subject) as halting, connect(subject) as deaf:
        halting.sendall(REQUEST[:9])
        deaf.sendall(REQUEST * 2000)
        assert get(subject.port, "/metrics").status == 200
        assert all_replies(halting) == b""

        def is_closed():
            return deaf.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)

        eventually(is_closed, "the client that does not read to be dropped")


def test_idle_clients_cannot_lock_others_out(subject):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(subject)) for _ in range(100)]
        assert get(subject.port, "/metrics").status == 200
        assert all_replies(idle[0]) == b""


def test_scrapes_are_answered_while_every_worker_is_stuck():
    with Subject("stick") as stuck:
        stuck.line_with("stuck")
        before = stuck.snapshot().scheduler.workers
        assert get(stuck.port, "/metrics").status == 200
        after = stuck.snapshot().scheduler.workers
    assert {worker.state for worker in after} == {"working"}
    assert all(b.busy_ns < a.busy_ns and b.steps == a.steps for b, a in zip(before, after))


def test_the_environment_can_ask_for_a_listener():
    port = telemetry.free_port()
    env = {
        "OTEL_METRICS_EXPORTER": "console, Prometheus",
        "OTEL_EXPORTER_PROMETHEUS_HOST": "127.0.0.1",
        "OTEL_EXPORTER_PROMETHEUS_PORT": port,
    }
    with telemetry.Process([telemetry.subject_path()], env) as program:
        program.line_with("ready")
        assert get(port, "/metrics").status == 200


def test_errors_at_start(subject):
    assert "Address already in use" in telemetry.refusal("--rts-metrics-listen", subject.port)
    assert "from 1 to 65535" in telemetry.refusal("--rts-metrics-listen=99999")
    assert "without --no-threads" in telemetry.refusal("--rts-metrics-listen=1", no_threads=True)


def test_an_acton_program_is_scraped(acton_program):
    port = telemetry.free_port()
    with telemetry.Process([acton_program, "--rts-metrics-listen", port]) as process:
        process.line_with("ready")
        text = get(port, "/metrics").body.decode()
        snapshot = telemetry.decode(telemetry.ours("Snapshot"), get(port, "/snapshot").body)
        assert process.stop() == 0
    assert telemetry.metric(text, 'acton_gc_triggers_total{cause="request"}') == 1
    assert telemetry.metric(text, "acton_actors_created_total") >= 2
    assert snapshot.process.name == "exported" and snapshot.gc.collections >= 1
