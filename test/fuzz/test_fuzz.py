"""Builds the libFuzzer targets with the system's clang, and runs each briefly from its seeds.

For a real search, which keeps its corpus in zig-out/fuzz/: FUZZ_SECONDS=600 make test T=fuzz
"""

import functools
import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import support

OUT = support.ROOT / "zig-out/fuzz"
SECONDS = int(os.environ.get("FUZZ_SECONDS", "0"))
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
LLHTTP = ".deps/llhttp/vendor/llhttp"

OURS = [
    *(f"gc/{name}.c" for name in ["histogram", "history"]),
    *(f"tools/{path.name}" for path in sorted(support.ROOT.glob("tools/report_*.c"))),
    *(f"tools/{name}.c" for name in ["describe", "top_view", "units"]),
    *(f"telemetry/{name}.c" for name in ["arena", "http_message", "metrics", "monitor", "otlp"]),
    *(f"telemetry/{name}.c" for name in ["prometheus", "protobuf", "recording"]),
    *(f"telemetry/{name}.c" for name in ["schema", "scrape", "snapshot", "text", "url"]),
    "test/fuzz/fake_runtime.c",
]
THEIRS = [
    ".deps/protobuf-c/protobuf-c/protobuf-c.c",
    ".deps/yyjson/src/yyjson.c",
    *(f"{LLHTTP}/{name}.c" for name in ["build/c/llhttp", "src/native/api", "src/native/http"]),
]

ACCEPT = (
    b"application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;"
    b'encoding="delimited";q=0.5, text/plain;q=0.3,*/*;q=0.1'
)
SEEDS = {
    "request": [
        b"GET /metrics?a=b HTTP/1.1\r\nAccept: " + ACCEPT + b"\r\n\r\nHEAD / HTTP/1.0\r\n\r\n",
        b"GET /snapshot HTTP/1.1\r\nConnection: close\r\nContent-Length: 0\r\n\r\n",
        b"POST /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        b"GET / HTTP/1.1\r\nCookie: " + b"a" * 8200,
        b"3:WTS,6:actors,0:,",
    ],
    "response": [
        b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n\x0a\x06\x08\x03\x12\x02no",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 503 No\r\nRetry-After: 3\r\n\r\n\x08\x0e\x12\x01x",
        b"HTTP/1.1 429 No\r\nRetry-After: Wed, 21 Oct 2035 07:28:00 GMT\r\n"
        b"Transfer-Encoding: chunked\r\n\r\n2\r\n\x12\x01\r\n1;a=b\r\nx\r\n0\r\nA: b\r\n\r\n",
        b"https://[::1]:4318/a?b=c#d",
        b"a=b%20c, d = e",
    ],
}


def clang():
    for name in ["clang", *(f"clang-{version}" for version in range(22, 13, -1))]:
        if shutil.which(name):
            probe = [name, "-fsanitize=fuzzer,address", "-shared", "-xc", "-", "-o", os.devnull]
            if support.run(probe, stdin="").returncode == 0:
                return name
    pytest.skip("there is no clang with libFuzzer (Debian: clang and libclang-rt-dev)")


@functools.cache
def compiler():
    command = [clang(), "-g", "-O1", "-DYYJSON_DISABLE_READER"]
    support.succeeded(support.try_build("lint-flags"))
    flags = (support.prefix({}) / "lint/other").read_text().splitlines()
    return [*command, *(flag for flag in flags if not flag.startswith("-W")), *SANITIZERS]


@functools.cache
def compiled(source):
    """Compiles a source unless it has been, as it now preprocesses."""
    # The libraries' own pointer arithmetic is not ours to judge, but their memory accesses are.
    lenient = ["-fno-sanitize=undefined"] if source in THEIRS else []
    command = [*compiler(), *lenient, "-fsanitize=fuzzer-no-link", source]
    text = support.output([*command, "-E"], cwd=support.ROOT)
    target = OUT / f"{hashlib.sha256(f'{command}{text}'.encode()).hexdigest()[:16]}.o"
    if not target.exists():
        support.output([*command, "-c", "-o", target], cwd=support.ROOT, timeout=600)
    return target


def fuzzer(name):
    OUT.mkdir(parents=True, exist_ok=True)
    link = [*compiler(), "-fsanitize=fuzzer", "-o", OUT / name]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compiled, [f"test/fuzz/{name}_fuzz.c", *OURS, *THEIRS]))
    support.output([*link, *objects])
    return OUT / name


def recording_seeds(directory):
    subject = support.build("test/telemetry/subject_main")
    path = directory / "seed"
    for deeds in [["churn", "fail", "backlog"], []]:
        support.output([subject, *deeds, "exit", "--rts-telemetry-path", path])
        yield path.read_bytes()


@pytest.mark.parametrize("name", ["request", "response", "recording"])
def test_fuzz(name, tmp_path):
    program = fuzzer(name)
    corpus = OUT / f"{name}-corpus" if SECONDS else tmp_path / "corpus"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS.get(name) or recording_seeds(tmp_path)):
        (corpus / f"seed-{number}").write_bytes(seed)
    limit = [f"-max_total_time={SECONDS}"] if SECONDS else ["-runs=3000", "-seed=1"]
    command = [program, corpus, *limit, "-timeout=30", f"-artifact_prefix={program}-"]
    assert "Done" in support.succeeded(support.run(command, timeout=SECONDS + 300)).stderr
