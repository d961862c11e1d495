"""Acton programs on three actondb servers. KILLS=50 makes the tests with kills longer."""

import collections
import contextlib
import functools
import itertools
import json
import os
import random
import signal
import socket
import threading
import time
from pathlib import Path

import pytest

import acton_support
import database_support
import support
from database_support import wait_for

PROGRAMS = Path(__file__).parent / "programs"
KILLS = int(os.environ.get("KILLS", "8"))
KINDS = {"send", "call", "catch", "timer", "spawn"}


def build_program(acton, name):
    """All programs are built in one project, on the first call."""
    return acton.build_directory(PROGRAMS, "--db") / name


@pytest.fixture
def cluster(acton, tmp_path):
    with database_support.Cluster(tmp_path, acton.stock_compiler) as servers:
        yield servers.start()


@pytest.fixture
def counts(acton, cluster):
    return Counts(cluster, build_program(acton, "counting"))


class Counts:
    """Follows what `counting` prints through any number of runs."""

    def __init__(self, cluster, executable):
        self.start = functools.partial(cluster.run, executable)
        self.last = collections.Counter()
        self.may_repeat = set()

    def follow(self, run):
        """Printing is no part of a commit, so the last line of a run may come again."""
        lines = run.stdout().splitlines()
        for line in lines:
            if line in self.may_repeat:
                self.may_repeat.remove(line)
                continue
            word, kind, number = line.split(" ", 2)
            assert (word, number) == ("count", str(self.last[kind] + 1)), line
            self.last[kind] += 1
        self.may_repeat.update(lines[-1:])

    def kill(self, run):
        assert run.end() == -signal.SIGKILL, run.stderr()
        # Acton's client may write to a server before it sees that this has gone.
        assert all(line.startswith("ERROR writing to socket") for line in run.stderr().splitlines())
        self.follow(run)

    def go_on(self, *arguments):
        run = self.start(*arguments)
        wait_to_count(run)
        self.kill(run)


def wait_to_count(run):
    """Until each kind has gone on from where it is now."""
    before = len(run.stdout())

    def counted():
        assert run.popen.poll() is None, run.stderr()
        return all(run.stdout()[before:].count(f"count {kind}") > 2 for kind in KINDS)

    wait_for(counted, "all counts to go on")


@pytest.mark.parametrize("down", [None, 0], ids=["all servers", "one down"])
def test_nothing_is_lost_or_repeated_across_kills(cluster, counts, down):
    chance = random.Random(1)
    for kill in range(KILLS):
        run = counts.start()
        if kill % 4:  # The others fall on the start and on the restoring.
            wait_to_count(run)
        if kill == 1 and down is not None:
            cluster.servers[down].end()
        time.sleep(chance.uniform(0, 0.4 if kill % 4 else 0.05))
        counts.kill(run)
    counts.go_on()
    print(dict(counts.last))


def test_a_release_build_resumes_a_debug_build_with_fewer_workers(acton, cluster, counts):
    counts.go_on("--rts-wthreads=6")
    release_build = acton.build_program(PROGRAMS / "counting.act", "--db", "--release")
    counts.start = Counts(cluster, release_build).start
    counts.go_on("--rts-wthreads=1")


def monitor(path, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        connection.sendall(f"{len(request)}:{request},".encode())
        with connection.makefile("rb") as reply:
            size = b"".join(iter(lambda: reply.read(1), b":"))
            return json.loads(reply.read(int(size)))


def test_servers_can_be_replaced_one_by_one(cluster, counts, tmp_path):
    path = tmp_path / "monitor"
    run = counts.start(f"--rts-mon-socket-path={path}")

    def checkpoints():
        return monitor(path, "WTS")["db_client"]["remote_delete_row_in_txn"]["success"]

    def state_of(index):
        return monitor(path, "membership")["nodes"][f"127.0.0.1:{cluster.ports[index]}"]["status"]

    for index in range(3):
        wait_to_count(run)
        cluster.servers[index].end()
        wait_for(lambda: state_of(index) == "dead", "the server to be missed")  # noqa: B023
        cluster.start_server(index)
        wait_for(lambda: state_of(index) == "live", "the server to be back")  # noqa: B023
        wanted = checkpoints() + 2
        wait_for(lambda: checkpoints() >= wanted, "it to be refilled")  # noqa: B023
    counts.kill(run)
    counts.go_on()


def test_a_server_that_came_back_empty_hides_nothing(cluster, counts):
    for index in range(3):
        counts.go_on()
        cluster.servers[index].end()
        cluster.start_server(index)
    counts.go_on()


def test_a_frozen_server_is_passed_over_and_two_stop_the_program(cluster, counts):
    run = counts.start()
    wait_to_count(run)
    cluster.servers[2].popen.send_signal(signal.SIGSTOP)
    wait_to_count(run)
    cluster.servers[1].popen.send_signal(signal.SIGSTOP)
    run.wait_to_say("Waiting for the database: 1 of 3")
    said = run.stdout()
    time.sleep(0.3)
    assert run.stdout() == said
    cluster.servers[1].popen.send_signal(signal.SIGCONT)
    wait_to_count(run)

    cluster.servers[1].popen.send_signal(signal.SIGSTOP)
    assert run.end(signal.SIGTERM) == 0
    counts.follow(run)
    for server in cluster.servers.values():
        server.popen.send_signal(signal.SIGCONT)
    counts.go_on()


def test_the_node_that_starts_last_takes_over(counts):
    first = counts.start("--rts-node-id=1")
    wait_to_count(first)
    second = counts.start("--rts-node-id=2")
    assert first.status() == 1 and "Another node has taken over" in first.stderr()
    counts.follow(first)
    wait_to_count(second)
    counts.kill(second)


def test_one_server_leads_to_the_others(acton, cluster, counts):
    counts.go_on()
    run = cluster.spawn(
        build_program(acton, "counting"),
        "--rts-ddb-host=127.0.0.1",
        f"--rts-ddb-port={cluster.ports[1]}",
    )
    wait_to_count(run)
    counts.kill(run)


def test_the_monitor_tells_of_the_database(acton, cluster, tmp_path):
    path = tmp_path / "monitor"
    flags = ["--rts-host=127.0.0.1", "--rts-node-id=5", "--rts-rack-id=6", "--rts-dc-id=7"]
    run = cluster.run(build_program(acton, "counting"), f"--rts-mon-socket-path={path}", *flags)
    wait_to_count(run)
    nodes = monitor(path, "membership")["nodes"]
    assert nodes.pop("127.0.0.1/5") == {
        **{"type": "RTS", "hostname": "127.0.0.1", "status": "live"},
        **{"local_rts_id": 5, "rack_id": 6, "dc_id": 7},
    }
    server = {"type": "DDB", "hostname": "127.0.0.1", "status": "live"}
    assert nodes == {f"127.0.0.1:{port}": server for port in cluster.ports}
    root = monitor(path, "actors")["actors"]["-12"]
    assert root == {"rts": "127.0.0.1/5", "local": "yes", "status": "running"}
    assert monitor(path, "WTS")["db_client"]["remote_insert_in_txn"]["success"] > 10


@pytest.mark.parametrize(
    "name", ["values", pytest.param("containers", marks=pytest.mark.acton_version("0.33.0"))]
)
def test_values_of_many_kinds_come_back_and_resume_is_called(acton, cluster, name):
    def values(run, resumed):
        run.wait_to_say(f"resumed {resumed}\nvalues")
        time.sleep(chance.uniform(0, 0.02))
        assert (run.end(), run.stderr()) == (-signal.SIGKILL, "")
        return {line for line in run.stdout().splitlines() if not line.startswith("resumed")}

    chance = random.Random(2)
    without_database = values(cluster.spawn(build_program(acton, name)), 0)
    for resumed in range(KILLS):
        assert values(cluster.run(build_program(acton, name)), resumed) == without_database


@pytest.mark.acton_version("0.33.0")
def test_new_actors_are_saved_with_their_creator_and_constructed_once(acton, cluster):
    first = cluster.run(build_program(acton, "construction"), "--rts-wthreads=3")
    first.wait_to_say("constructed")
    first.end()
    assert first.stdout().startswith("initializing main\n")
    second = cluster.run(build_program(acton, "construction"), "--rts-wthreads=2")
    assert (second.status(), second.stderr()) == (0, "")
    lines = [line for line in second.stdout().splitlines() if line != "constructed"]
    assert lines == ["boot leaf", "step leaf", "2 3"]


def test_timers_keep_their_times_and_order_and_an_exit_is_final(acton, cluster):
    start = functools.partial(cluster.run, build_program(acton, "lifetime"), "timers")
    started = time.monotonic()
    first = start()
    first.wait_to_say("set")
    first.end(signal.SIGTERM)
    time.sleep(0.7)
    second = start()
    assert second.status() == 7 and time.monotonic() - started >= 1.5
    said = (first.stdout() + second.stdout()).split()
    assert [word for word in said if word not in ("set", "rang")] == [
        "first",
        "second",
        "third",
        "last",
    ]
    third = start()
    assert (third.status(), third.stdout()) == (7, "")


def test_a_server_program_resumes_whatever_its_connections_were_doing(acton, cluster):
    [port] = database_support.free_ports(1)
    answers, done, chance = [], threading.Event(), random.Random(3)

    def keep_asking():
        while not done.wait(0.001):
            with (
                contextlib.suppress(OSError, ValueError),
                socket.create_connection(("127.0.0.1", port), 1) as connection,
            ):
                connection.sendall(b"?")
                answers.append(int(connection.recv(16)))

    client = threading.Thread(target=keep_asking)
    client.start()
    cluster.callback(client.join)
    cluster.callback(done.set)
    for _ in range(KILLS):
        wanted = len(answers) + 3
        run = cluster.run(build_program(acton, "lifetime"), "serve", port)
        wait_for(lambda: len(answers) >= wanted or run.popen.poll() is not None, "answers")  # noqa: B023
        time.sleep(chance.uniform(0, 0.02))
        assert run.end() == -signal.SIGKILL, run.stderr()
    assert answers == sorted(set(answers))


def test_a_value_that_cannot_be_stored_is_reported(acton, cluster):
    run = cluster.run(build_program(acton, "lifetime"), "hoard")
    assert run.status() == 1
    assert "Hoarder holds, sends or returns a value that cannot be stored" in run.stderr()


def check_refused(run, text):
    assert (run.status(), run.stdout()) == (1, "")
    assert text in run.stderr() and "left as it is" in run.stderr()


def test_another_program_or_a_changed_one_is_refused(acton, cluster, counts, tmp_path):
    counts.go_on()
    check_refused(cluster.run(build_program(acton, "values")), "the state of another program")
    source = (PROGRAMS / "counting.act").read_text()
    changed = tmp_path / "counting.act"
    for old, new, why in [
        ("Ticker", "Clock", "a class that the program lacks"),
        ("    var last: int = 0\n", "    var last: int = 0\n    more = 1\n", "other fields"),
    ]:
        changed.write_text(source.replace(old, new))
        check_refused(cluster.run(acton.build_program(changed, "--db")), why)
    counts.go_on()


@pytest.mark.acton_version("0.33.0")
def test_state_of_another_acton_version_is_rejected_and_left_intact(acton, tmp_path):
    versions = [acton, acton_support.get_acton("0.29.1")]
    for writer, reader in itertools.permutations(versions):
        with database_support.Cluster(tmp_path, writer.stock_compiler) as cluster:
            counts = Counts(cluster.start(), build_program(writer, "counting"))
            counts.go_on()
            check_refused(
                cluster.run(build_program(reader, "counting")),
                f"under Acton {writer.version}, and this program was built with Acton {reader.version}",
            )
            counts.go_on()


@functools.cache
def build_stock_ticker(acton):
    directory = acton.output_directory / "stock-database"
    acton_support.write_project(directory, "project", acton.read_modules(PROGRAMS, "ticker"))
    command = [acton.stock_compiler, "build", "--db"]
    support.output(command, cwd=directory, timeout=support.BUILD_TIMEOUT)
    return directory / "out/bin/ticker"


def test_stock_state_is_refused_and_stock_still_resumes_it(acton, cluster):
    ours = build_program(acton, "ticker")
    first = cluster.run(build_stock_ticker(acton))
    first.wait_to_say("tick 3\n")
    first.end(signal.SIGTERM)
    check_refused(cluster.run(ours), "written by stock Acton")
    second = cluster.run(build_stock_ticker(acton))
    second.wait_to_say("tick")
    assert int(second.stdout().split()[1]) >= 3


def test_stock_fails_on_our_state_and_leaves_it(acton, cluster, counts):
    counts.go_on()
    stock = cluster.run(build_stock_ticker(acton))
    assert (stock.status() < 0, stock.stdout()) == (True, "")
    counts.go_on()


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        pytest.param(
            "--rts-node-id=1",
            "--rts-node-id has no effect without --rts-ddb-host",
            marks=pytest.mark.acton_version("0.29.1"),  # Under 0.33.0 it is a warning.
        ),
        ("--rts-ddb-host=127.0.0.1:x", "port must be a whole number"),
        ("--rts-ddb-host=", "has no IPv4 address"),
        ("--rts-ddb-host={a} --rts-node-id=65536", "--rts-node-id must be"),
        ("--rts-ddb-host={a} --rts-ddb-host={a}", "names {a} twice"),
        (
            "--rts-ddb-host={a} --rts-ddb-host={b} --rts-ddb-replication=1",
            "more database servers than the replication factor",
        ),
    ],
)
def test_bad_flags(acton, flags, error):
    a, b = (f"127.0.0.1:{port}" for port in database_support.free_ports(2))
    result = support.run([build_program(acton, "counting"), *flags.format(a=a, b=b).split()])
    assert result.returncode == 1 and error.format(a=a) in result.stderr
