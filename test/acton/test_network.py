"""TLS, and the distribution of accepted connections, on loopback."""

import contextlib
import re
import socket

import pytest

import support
from telemetry_support import Process, free_port

only_current_acton = pytest.mark.acton_version("0.33.0")


def generate_certificate(directory):
    """The PEM texts of a self-signed certificate for localhost and of its key."""
    certificate, key = directory / "certificate.pem", directory / "key.pem"
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    support.output(["openssl", *request, *names, "-out", certificate, "-keyout", key])
    return certificate.read_text(), key.read_text()


def test_an_open_tls_handle_keeps_its_actor_alive(programs, gc_mode, tmp_path):
    arguments = [free_port(), *generate_certificate(tmp_path)]
    assert programs.get_lines("tls_unreferenced", *arguments, env=gc_mode) == ["reply", "reply"]


@only_current_acton
@pytest.mark.parametrize(
    "env",
    [*support.GC_MODES.values(), {"ACTON_GC_CHECK": 1}],
    ids=[*support.GC_MODES, "checked"],
)
def test_tls_clients_and_server_echo_every_byte(programs, env, tmp_path):
    certificate, key = generate_certificate(tmp_path)
    output = programs.get_lines("network", "tls", certificate, key, certificate, env=env)
    assert output == ["intact True"]


@only_current_acton
def test_a_tls_client_rejects_an_untrusted_certificate(programs, tmp_path):
    certificate, key = generate_certificate(tmp_path)
    other_certificate, _ = generate_certificate(tmp_path)
    result = programs.run("network", "tls", certificate, key, other_certificate)
    assert result.returncode == 1
    assert result.stdout.startswith("error ") and "certificate" in result.stdout.lower()


@only_current_acton
@pytest.mark.parametrize("programs", ["debug", "release"], indirect=True)
def test_accepted_connections_are_spread_over_workers(programs):
    connection_count, worker_count = 32, 4
    command = [programs.directory / "network", "count", connection_count, "--rts-verbose"]
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Process([*command, "--rts-wthreads", worker_count]))
        cpu_count = int(re.search(r"(\d+) CPUs", server.line_with("Detected", "stderr"))[1])
        address = ("127.0.0.1", int(server.line_with("port").split()[1]))
        for _ in range(connection_count):
            client = stack.enter_context(socket.create_connection(address, timeout=60))
            client.sendall(b"x")
            assert client.recv(1) == b"x"
        socket_counts = [int(count) for count in server.line_with("sockets").split()[1:]]
    assert sum(socket_counts) == connection_count + 1  # With the listener.
    # I/O goes to the workers that stay awake: one for each CPU, from worker 1.
    io_worker_count = min(worker_count, cpu_count)
    assert min(socket_counts[1 : 1 + io_worker_count]) >= connection_count // io_worker_count // 2
