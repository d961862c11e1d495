"""The OTLP exporter, against a scripted receiver on loopback."""

import contextlib
import itertools
import math
import socket
import socketserver
import ssl
import threading
import time
from dataclasses import dataclass
from http.client import parse_headers

import pytest

import support
import telemetry_support as telemetry
from telemetry_support import Subject, eventually

SECRET = "hunter2"


def reply(status, body=b"", headers=""):
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


HANG_UP, SILENCE = b"", None


@dataclass
class Request:
    time: float
    client: tuple
    line: str
    headers: dict
    body: bytes

    def decoded(self):
        request = telemetry.decode(telemetry.otlp("ExportMetricsServiceRequest"), self.body)
        return request.resource_metrics[0]

    def metrics(self):
        return {metric.name: metric for metric in self.decoded().scope_metrics[0].metrics}

    def resource(self):
        return {a.key: a.value.string_value for a in self.decoded().resource.attributes}


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            while line := self.rfile.readline().decode().strip():
                headers = parse_headers(self.rfile)
                body = self.rfile.read(int(headers["Content-Length"]))
                request = Request(time.monotonic(), self.client_address, line, headers, body)
                self.server.requests.append(request)
                answer = next(self.server.script, reply(200))
                if answer == HANG_UP:
                    return
                self.wfile.write(answer or b"")


class Receiver(socketserver.ThreadingTCPServer):
    """Gives the scripted answers in turn, and then 200."""

    daemon_threads = True

    def __init__(self, script=(), tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests = iter(script), []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def after(self, count):
        eventually(lambda: len(self.requests) >= count, f"{count} exports")
        return self.requests


def run_to_exit(*arguments, **env):
    return support.succeeded(support.run([telemetry.subject_path(), "exit", *arguments], env=env))


def test_the_official_schema_decodes_the_last_export():
    env = {
        "OTEL_EXPORTER_OTLP_HEADERS": "ignored=1",
        "OTEL_EXPORTER_OTLP_METRICS_HEADERS": "Authorization=Bearer%20a%2Cb, X-Org = 7",
        "OTEL_RESOURCE_ATTRIBUTES": "service.name=no,zone=a%0A%22b,zone.id=1,zone.id=2",
        "OTEL_SERVICE_NAME": "shop",
    }
    with Receiver() as receiver:
        arguments = ["churn", "freeze", "--rts-otlp-endpoint", receiver.url]
        with Subject(*arguments, env=env, name=telemetry.HOSTILE_NAME) as subject:
            assert subject.stop() == 0
            assert subject.text("stderr") == ""
    first, last = receiver.requests
    assert first.client == last.client
    assert last.headers["Content-Type"] == "application/x-protobuf"
    assert (last.headers["Authorization"], last.headers["X-Org"]) == ("Bearer a,b", "7")
    assert "ignored" not in last.headers
    resource = last.resource()
    assert len(resource) == len(last.decoded().resource.attributes)
    assert [resource[key] for key in ["service.name", "zone", "zone.id"]] == ["shop", 'a\n"b', "2"]

    metrics, info = last.metrics(), subject.info
    program = metrics["acton.runtime.info"].gauge.data_points[0].attributes[0]
    assert program.value.string_value == telemetry.HOSTILE_NAME_AS_UTF8
    live, cycles = metrics["acton.gc.heap.live"].sum, metrics["acton.gc.cycles"].sum
    assert (live.data_points[0].as_double, live.is_monotonic) == (int(info["live_bytes"]), False)
    assert (cycles.aggregation_temporality, cycles.is_monotonic) == (2, True)
    assert [point.WhichOneof("value") for point in cycles.data_points] == ["as_double"] * 3
    began = first.metrics()["acton.gc.cycles"].sum.data_points[0].start_time_unix_nano
    assert began == cycles.data_points[0].start_time_unix_nano
    assert began < cycles.data_points[0].time_unix_nano < time.time_ns()

    (pauses,) = metrics["acton.gc.pause.duration"].exponential_histogram.data_points
    assert pauses.count == sum(pauses.positive.bucket_counts) == int(info["collections"])
    assert pauses.max == int(info["pause_max_ns"]) / 1e9
    highest = pauses.positive.offset + len(pauses.positive.bucket_counts) - 1
    assert highest == math.ceil(math.log2(pauses.max) * 2**pauses.scale) - 1


def test_explicit_buckets_on_request():
    with Receiver() as receiver:
        run_to_exit(
            "churn",
            OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url,
            OTEL_EXPORTER_OTLP_METRICS_DEFAULT_HISTOGRAM_AGGREGATION="explicit_bucket_histogram",
        )
    (pauses,) = receiver.requests[-1].metrics()["acton.gc.pause.duration"].histogram.data_points
    assert sum(pauses.bucket_counts) == pauses.count > 0
    highest = max(i for i, count in enumerate(pauses.bucket_counts) if count)
    assert pauses.explicit_bounds[highest - 1] < pauses.max <= pauses.explicit_bounds[highest]
    assert receiver.requests[-1].resource()["service.name"] == "unknown_service:subject_main"


@pytest.mark.parametrize(
    "source, path, expected",
    [
        ("flag", "/", "/v1/metrics"),
        ("flag", "/otlp/v1/metrics?a=b", "/otlp/v1/metrics?a=b"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "/base", "/base/v1/metrics"),
        ("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", "/exact", "/exact"),
        ("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", "", "/"),
    ],
)
def test_paths(source, path, expected):
    with Receiver() as receiver:
        if source == "flag":
            run_to_exit("--rts-otlp-endpoint", receiver.url + path)
        else:
            run_to_exit(**{source: receiver.url + path})
    assert receiver.requests[0].line == f"POST {expected} HTTP/1.1"


@pytest.mark.parametrize("off", [{"OTEL_SDK_DISABLED": "TRUE"}, {"OTEL_METRICS_EXPORTER": "none"}])
def test_the_environment_can_turn_it_off(off):
    with Receiver() as receiver:
        run_to_exit(OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url, **off)
    assert receiver.requests == []


def test_unusable_settings_get_a_warning():
    unusable = {
        "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE": "delta",
        "OTEL_METRIC_EXPORT_INTERVAL": "5s",
        "OTEL_EXPORTER_OTLP_TIMEOUT": "-1",
        "OTEL_RESOURCE_ATTRIBUTES": "a=b,c",
    }
    with Receiver() as receiver:
        warnings = run_to_exit("--rts-otlp-endpoint", receiver.url, **unusable).stderr
    assert all(name in warnings for name in unusable)
    assert "a" not in receiver.requests[0].resource()


def test_retries_back_off_and_honour_retry_after():
    script = [reply(503), HANG_UP, reply(429, headers="Retry-After: 1\r\n")]
    env = {"OTEL_METRIC_EXPORT_INTERVAL": 3600000, "OTEL_METRIC_EXPORT_TIMEOUT": 0}
    with Receiver(script) as receiver, Subject("--rts-otlp-endpoint", receiver.url, env=env):
        times = [request.time for request in receiver.after(4)]
    gaps = [later - earlier for earlier, later in zip(times, times[1:])]
    assert gaps[0] >= 0.25 and gaps[1] >= 0.5 and gaps[2] >= 1


def test_a_request_that_times_out_is_retried():
    env = {"OTEL_METRIC_EXPORT_INTERVAL": 3600000, "OTEL_EXPORTER_OTLP_TIMEOUT": 300}
    with Receiver([SILENCE]) as receiver, Subject("--rts-otlp-endpoint", receiver.url, env=env):
        first, second = receiver.after(2)[:2]
    assert first.client != second.client


@pytest.mark.parametrize(
    "answer, warning",
    [
        (reply(400, b"\x08\x03\x12\x05bad\x1b!"), "status 400: bad?!"),
        (reply(500, b"plain text"), "status 500"),
        (reply(302, headers="Location: /elsewhere\r\n"), "status 302"),
        (reply(200, b"\x0a\x07\x08\x02\x12\x03old"), "rejected 2 data points: old"),
        (b"\x00garbage\r\n\r\n", "not HTTP"),
        (reply(200, b"x" * 100000), "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_final_failures_are_reported_and_not_retried(answer, warning):
    with Receiver([answer]) as receiver, Subject("--rts-otlp-endpoint", receiver.url) as subject:
        subject.line_with(warning, "stderr")
        time.sleep(0.6)  # The first retry would come within 0.5 s.
        assert len(receiver.requests) == 1


def test_a_receiver_that_answers_garbage_grows_no_memory():
    garbage = itertools.cycle([b"\xff" * 999, reply(200, b"\xff" * 70000), reply(400, b"\x12\x7f")])
    env = {"OTEL_METRIC_EXPORT_INTERVAL": 1}
    with (
        Receiver(garbage) as receiver,
        Subject("--rts-otlp-endpoint", receiver.url, env=env) as subject,
    ):
        receiver.after(100)
        before = subject.snapshot().process.rss_bytes
        receiver.after(len(receiver.requests) + 900)
        assert subject.snapshot().process.rss_bytes < before + (1 << 20)
        assert subject.text("stderr").count("WARNING") == 1


def test_a_receiver_that_is_down_gets_one_warning():
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistened.getsockname()[1]}"
        (warning,) = run_to_exit("--rts-otlp-endpoint", url).stderr.splitlines()
    assert "Connection refused" in warning


@pytest.mark.parametrize("signals", [1, 2])
def test_a_silent_receiver_stalls_neither_the_program_nor_its_exit(signals):
    env = {"OTEL_EXPORTER_OTLP_TIMEOUT": 0, "OTEL_METRIC_EXPORT_TIMEOUT": 0}
    with Receiver([SILENCE]) as receiver:
        arguments = ["collect", "--rts-mon-on-exit", "--rts-otlp-endpoint", receiver.url]
        with Subject(*arguments, env=env) as subject:
            receiver.after(1)
            collections = subject.snapshot().gc.collections
            eventually(lambda: subject.snapshot().gc.collections > collections, "progress")
            if signals == 2:
                subject.process.terminate()
                subject.line_with("db_client")
            status = subject.stop()
            assert ("without the last export" in subject.text("stderr")) == (signals == 1)
            assert status == 0 or signals == 2


def test_secrets_reach_no_log(tmp_path):
    echo = reply(401, b"\x12\x07" + SECRET.encode())
    logging = ["--rts-verbose", "--rts-log-path", tmp_path / "log"]
    with Receiver([echo]) as receiver:
        logging += ["--rts-otlp-endpoint", receiver.url]
        said = run_to_exit(*logging, OTEL_EXPORTER_OTLP_HEADERS=f"key={SECRET}").stderr
        assert "status 401" in said
        said += (tmp_path / "log").read_text()
        for headers in [f"a=b,Bearer {SECRET}", f"a=b,c={SECRET}%0D%0AX: y", f"a=b,host={SECRET}"]:
            said += telemetry.refusal(*logging, env={"OTEL_EXPORTER_OTLP_HEADERS": headers})
        said += telemetry.refusal("--rts-otlp-endpoint", receiver.url.replace("//", f"//{SECRET}@"))
    assert said.count("Entry 2 of OTEL_EXPORTER_OTLP_HEADERS") == 3
    assert SECRET not in said


def test_a_bad_url_is_an_error_that_names_its_source():
    assert "--rts-otlp-endpoint is not a usable" in telemetry.refusal("--rts-otlp-endpoint=host:1")
    name = "OTEL_EXPORTER_OTLP_ENDPOINT"
    assert name in telemetry.refusal(env={name: "http://127.0.0.1:port"})


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Self-signed certificates, each with its key in the same file."""
    directory = tmp_path_factory.mktemp("certificates")
    for name, host in [("server", "localhost"), ("other", "other.invalid"), ("client", "client")]:
        request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        names = ["-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}"]
        pem = support.output(["openssl", *request, *names, "-keyout", "/dev/stdout"])
        (directory / name).write_text(pem)
    return directory


def tls_server(certificate, version=ssl.TLSVersion.TLSv1_3):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    context.maximum_version = version
    return context


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_https_with_a_client_certificate(certificates, version):
    server = tls_server(certificates / "server", version)
    server.verify_mode = ssl.CERT_REQUIRED
    server.load_verify_locations(certificates / "client")
    with Receiver(tls=server) as receiver:
        result = run_to_exit(
            OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url,
            OTEL_EXPORTER_OTLP_CERTIFICATE=certificates / "server",
            OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=certificates / "client",
            OTEL_EXPORTER_OTLP_CLIENT_KEY=certificates / "client",
        )
    assert result.stderr == ""
    assert "acton.gc.cycles" in receiver.requests[-1].metrics()


def test_https_from_an_acton_program_with_actons_mbedtls(acton_program, certificates):
    with Receiver(tls=tls_server(certificates / "server")) as receiver:
        command = [acton_program, "exit", "--rts-otlp-endpoint", receiver.url]
        distrustful = support.run(command, env={"SSL_CERT_FILE": certificates / "other"})
        assert "not correctly signed" in distrustful.stderr and receiver.requests == []
        assert support.run(command, env={"SSL_CERT_FILE": certificates / "server"}).stderr == ""
    assert receiver.requests[-1].resource()["service.name"] == "unknown_service:exported"
    assert "acton.gc.cycles" in receiver.requests[-1].metrics()


@pytest.mark.parametrize(
    "served, trusted, warning",
    [("server", "other", "not correctly signed"), ("other", "other", "does not match")],
)
def test_https_checks_the_certificate(certificates, served, trusted, warning):
    with Receiver(tls=tls_server(certificates / served)) as receiver:
        result = run_to_exit(
            "--rts-otlp-endpoint", receiver.url, SSL_CERT_FILE=certificates / trusted
        )
    assert warning in result.stderr
    assert receiver.requests == []


def test_a_missing_certificate_is_an_error(tmp_path):
    with Receiver() as receiver:
        env = {"OTEL_EXPORTER_OTLP_CERTIFICATE": tmp_path / "absent.pem"}
        url = receiver.url.replace("http", "https")
        assert "absent.pem: No such file" in telemetry.refusal("--rts-otlp-endpoint", url, env=env)
