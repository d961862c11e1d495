"""What the telemetry tests share: a program to watch, schemas, and servers on loopback."""

import contextlib
import functools
import http.client
import importlib.resources
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

import support

DEPS = support.ROOT / ".deps"
OUR_PROTO = ["-I", support.ROOT / "telemetry", "acton_rts.proto"]
PATIENCE = 60

# The tests must never reach a receiver that the person running them has configured.
for inherited in [name for name in os.environ if name.startswith("OTEL_")]:
    del os.environ[inherited]


def obtained(path):
    if not (DEPS / path).exists():
        pytest.skip(f"the set-up obtains {path} only on Debian's x86-64")
    return DEPS / path


def protoc(*arguments, **settings):
    known = importlib.resources.files("grpc_tools") / "_proto"
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{known}", *arguments]
    return support.output(command, text=False, **settings)


@functools.cache
def message_class(name, *proto):
    with tempfile.NamedTemporaryFile() as compiled:
        protoc("--include_imports", f"--descriptor_set_out={compiled.name}", *proto)
        files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def ours(name):
    return message_class(f"acton_rts.v1.{name}", *OUR_PROTO)


def otlp(name):
    proto = "opentelemetry/proto/collector/metrics/v1/metrics_service.proto"
    package = "opentelemetry.proto.collector.metrics.v1"
    return message_class(f"{package}.{name}", "-I", obtained("otlp-proto/usr/include"), proto)


def metric_family():
    root = obtained("prometheus-proto/usr/share/gocode/src/github.com/prometheus/client_model")
    proto = "io/prometheus/client/metrics.proto"
    return message_class("io.prometheus.client.MetricFamily", "-I", root, proto)


def decode(kind, data):
    """Parses a message, which must have no field that the schema lacks or types otherwise."""
    message = kind.FromString(data)
    size = message.ByteSize()
    message.DiscardUnknownFields()
    assert message.ByteSize() == size
    return message


def decode_delimited(kind, data):
    messages = []
    while data:
        length = next(i for i, byte in enumerate(data) if byte < 0x80) + 1
        end = length + sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[:length]))
        assert end <= len(data)
        messages.append(decode(kind, data[length:end]))
        data = data[end:]
    return messages


def delimited(message):
    size, prefix = message.ByteSize(), bytearray()
    while size >= 0x80:
        prefix.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*prefix, size]) + message.SerializeToString()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(find, what):
    """The first true result of `find`, for which a refused connection means not yet."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with contextlib.suppress(ConnectionError):
            if found := find():
                return found
        time.sleep(0.03)
    support.fail(f"waited {PATIENCE} s for {what}")


def get(port, path, headers=None, method="GET"):
    """The response, with its `body`."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    with contextlib.closing(connection):
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        return response


def metric(text, name):
    """A value in Prometheus' text format. `name` includes the labels."""
    return float(re.search(rf"^{re.escape(name)} (\S+)$", text, re.MULTILINE)[1])


class Process:
    """A program in the background, which is killed when the `with` block ends."""

    def __init__(self, command, env=None, **settings):
        self.directory = tempfile.TemporaryDirectory()
        self.logs = {name: Path(self.directory.name, name) for name in ["stdout", "stderr"]}
        environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
        with open(self.logs["stdout"], "wb") as stdout, open(self.logs["stderr"], "wb") as stderr:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                **settings,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        print(self.text("stderr")[-3000:])
        self.directory.cleanup()

    def text(self, log):
        return self.logs[log].read_text(errors="replace")

    def line_with(self, part, log="stdout"):
        def find():
            ended = self.process.poll() is not None
            found = [line for line in self.text(log).split("\n")[:-1] if part in line]
            assert found or not ended, self.text("stderr")
            return found

        return eventually(find, repr(part))[0]

    def dump_with(self, part):
        """Sends SIGQUIT until the answer contains `part`, and returns that answer."""

        def find():
            start = len(self.text("stderr"))
            self.process.send_signal(signal.SIGQUIT)
            eventually(lambda: "END DUMP" in self.text("stderr")[start:], "a dump")
            dump = self.text("stderr")[start:]
            return part in dump and dump

        return eventually(find, repr(part))

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)


def subject_path(**options):
    return support.build("test/telemetry/subject_main", **options)


class Subject(Process):
    """subject_main.c with a metrics listener. `info` is its GcInfo as C printed it when ready."""

    def __init__(self, *arguments, name=None, **settings):
        self.port = free_port()
        command = [name or subject_path(), *arguments, "--rts-metrics-listen", self.port]
        super().__init__(command, executable=subject_path(), **settings)

    def __enter__(self):
        try:
            pairs = (pair.split("=") for pair in self.line_with("ready").split()[1:])
        except BaseException:
            self.__exit__()
            raise
        self.info = dict(pairs)
        return self

    def snapshot(self):
        return decode(ours("Snapshot"), get(self.port, "/snapshot").body)


def refusal(*arguments, env=None, **options):
    """What the subject says as it refuses to start."""
    result = support.run([subject_path(**options), "exit", *arguments], env=env)
    assert (result.returncode, result.stdout) == (1, "")
    assert "ERROR: " in result.stderr
    return result.stderr


def tool(*arguments):
    return support.run([support.build("bin/acton-rts"), *arguments])


# A program name that would break out of any format that failed to escape it.
HOSTILE_NAME = os.fsdecode(b'a"b\\c\n<script>&\x1b[2J\xff')
HOSTILE_NAME_AS_UTF8 = 'a"b\\c\n<script>&\x1b[2J?'
