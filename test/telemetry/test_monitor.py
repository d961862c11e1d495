"""Stock Acton's monitor: the socket, the log and the line at exit."""

import json
import re
import socket
import tempfile
from pathlib import Path

import pytest

import support
import telemetry_support as telemetry

BUCKETS = ["100ns", "1us", "10us", "100us", "1ms", "10ms", "100ms", "1s", "10s", "100s", "inf"]
COUNTERS = [f"{of}_{key}" for of in ["conts", "bkeep"] for key in ["count", "sum", *BUCKETS]]
COUNTERS += [f"wait_{key}" for key in ["count", "sum", "max", *BUCKETS[1:8], "inf"]]
COUNTERS += ["steal_ops", "steal_actors"]
COUNTERS += [f"balance_{key}" for key in ["ops", "actors", "looks", "young", "stale"]]


def check_statistics(statistics):
    assert list(statistics) == ["name", "pid", "datetime", "wt", "db_client"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d{4}", statistics["datetime"])
    for worker in statistics["wt"].values():
        assert set(worker) == {"state", "sleeps", "qlen", *COUNTERS}
        assert worker["state"] in ["poof", "work", "idle", "sleep"]


@pytest.fixture
def path():
    with tempfile.TemporaryDirectory() as directory:  # Short enough for a socket's path.
        yield Path(directory, "monitor")


def connect(path):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(telemetry.PATIENCE)
    client.connect(str(path))
    return client


def read_reply(stream):
    length = b"".join(iter(lambda: stream.read(1), b":"))
    reply = json.loads(stream.read(int(length)))
    assert stream.read(1) == b","
    return reply


def test_socket(path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(path))
    arguments = ["--rts-wthreads=3", "--rts-mon-socket-path", path]
    with telemetry.Subject(*arguments, name=telemetry.HOSTILE_NAME) as subject:
        with connect(path), connect(path) as client, client.makefile("rb") as stream:
            client.sendall(b"7:unknown,0:,6:actors,3:W")
            assert read_reply(stream)["actors"] == {}
            client.sendall(b"TS,")
            statistics = read_reply(stream)
        for malformed in [b"WTS", b"03:WTS,", b"3:WTS;", b"65:", b":,"]:
            with connect(path) as client:
                client.sendall(malformed)
                assert client.recv(1) == b""
    check_statistics(statistics)
    assert statistics["name"] == telemetry.HOSTILE_NAME_AS_UTF8
    assert statistics["pid"] == subject.process.pid
    assert list(statistics["wt"]) == ["0", "1", "2", "3"]
    assert sum(worker["conts_count"] for worker in statistics["wt"].values()) == 1


def test_log_at_start_at_each_period_and_at_exit(path):
    path.write_text("from an earlier run\n")
    with telemetry.Subject("--rts-mon-log-path", path, "--rts-mon-log-period=0.02") as subject:
        telemetry.eventually(lambda: path.read_text().count("\n") >= 3, "three lines")
        subject.stop()
    for line in path.read_text().splitlines():
        check_statistics(json.loads(line))
    support.output([telemetry.subject_path(), "exit", "--rts-mon-log-path", path])
    assert path.read_text().count("\n") == 2


@pytest.mark.parametrize("options", [{}, {"no_threads": True}], ids=str)
def test_on_exit(options):
    printed = support.output([telemetry.subject_path(**options), "exit", "--rts-mon-on-exit"])
    check_statistics(json.loads(printed.splitlines()[-1]))


def test_an_acton_program_answers_on_the_socket_and_prints_at_exit(acton_program, path):
    command = [acton_program, "--rts-mon-socket-path", path, "--rts-mon-on-exit"]
    with telemetry.Process(command) as process:
        process.line_with("ready")
        with connect(path) as client, client.makefile("rb") as stream:
            client.sendall(b"3:WTS,")
            check_statistics(read_reply(stream))
        assert process.stop() == 0
        at_exit = json.loads(process.text("stdout").splitlines()[-1])
    check_statistics(at_exit)
    assert sum(worker["conts_count"] for worker in at_exit["wt"].values()) >= 1


def test_errors_at_start(path):
    path.write_text("precious")
    assert "File exists" in telemetry.refusal("--rts-mon-socket-path", path)
    assert path.read_text() == "precious"
    assert "too long" in telemetry.refusal("--rts-mon-socket-path", f"{path}{'x' * 200}")
    assert "Not a directory" in telemetry.refusal("--rts-mon-log-path", path / "log")
    assert "--rts-mon-log-period must be" in telemetry.refusal("--rts-mon-log-period=0")
