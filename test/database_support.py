"""Runs programs on a cluster of the actondb that comes with Acton."""

import contextlib
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

import support

PATIENCE_SECONDS = 30


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            support.fail(f"waited in vain for {what}")
        time.sleep(0.005)
    return result


def is_free(port):
    with socket.socket() as probe, contextlib.suppress(OSError):
        probe.bind(("127.0.0.1", port))
        return True
    return False


def free_ports(count):
    """Adjacent, and below those that the system hands out."""
    while True:
        first = random.SystemRandom().randrange(10000, 30000)
        if all(map(is_free, range(first, first + count))):
            return range(first, first + count)


class Process:
    """A process whose output goes to files."""

    def __init__(self, command, stem):
        self.paths = stem.with_suffix(".out"), stem.with_suffix(".err")
        with open(self.paths[0], "w") as stdout, open(self.paths[1], "w") as stderr:
            self.popen = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    def stdout(self):
        return self.paths[0].read_text()

    def stderr(self):
        return self.paths[1].read_text()

    def wait_to_say(self, text):
        def said():
            ended = self.popen.poll() is not None
            found = text in self.stdout() + self.stderr()
            assert found or not ended, f"it ended without {text!r}:\n{self.stderr()}"
            return found

        wait_for(said, repr(text))

    def status(self):
        return self.popen.wait(PATIENCE_SECONDS)

    def end(self, how=signal.SIGKILL):
        self.popen.send_signal(how)
        return self.status()


class Cluster(contextlib.ExitStack):
    """Three servers. It ends them, and the programs that it ran."""

    def __init__(self, directory, stock_compiler):
        super().__init__()
        self.actondb = stock_compiler.with_name("actondb")
        if not self.actondb.exists():
            pytest.skip(f"{self.actondb} does not exist")
        self.directory = directory
        self.ports = free_ports(6)[::2]  # Each gossips on the next.
        self.servers = {}
        self.started = 0

    def spawn(self, *command):
        self.started += 1
        process = Process(command, self.directory / str(self.started))
        self.callback(process.end)
        return process

    def start_server(self, index):
        """Starts it empty, with those that run as its seeds."""
        running = [
            self.ports[i] for i, server in self.servers.items() if server.popen.poll() is None
        ]
        seeds = ["-s", ",".join(f"127.0.0.1:{port + 1}" for port in running)] if running else []
        self.servers[index] = self.spawn(self.actondb, "-p", self.ports[index], *seeds)
        wait_for(lambda: listens(self.ports[index] + 1), "actondb to listen")

    def start(self):
        for index in range(len(self.ports)):
            self.start_server(index)
        return self

    def run(self, program, *arguments):
        hosts = [f"--rts-ddb-host=127.0.0.1:{port}" for port in self.ports]
        return self.spawn(program, "--rts-no-bt", *hosts, *arguments)


def listens(port):
    """Without connecting: actondb would take that for a peer."""
    return f":{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
