"""Real Prometheus and VictoriaMetrics on loopback, and what monitoring/ ships for them."""

import contextlib
import json
import re
from urllib.parse import urlencode

import pytest

import support
import telemetry_support as telemetry
from telemetry_support import Process, Subject, eventually, get

MONITORING = support.ROOT / "monitoring"
PAUSES = "acton_gc_pause_duration_seconds"


def expected_values(info):
    number = {
        name: int(value) for name, value in info.items() if len(value) < 20 and value.isdigit()
    }
    return {
        "acton_gc_heap_live_bytes": number["live_bytes"],
        "acton_gc_heap_goal_bytes": number["heap_target"],
        "acton_memory_limit_bytes": number["memory_limit"],
        "acton_memory_released_bytes": number["unmapped_bytes"],
        "acton_gc_alloc_budget_ratio": number["alloc_budget_percent"] / 100,
        "acton_gc_markers": number["markers"],
        "sum(acton_gc_cycles_total)": number["collections"],
    }


def query(port, expression, **parameters):
    response = get(port, "/api/v1/query?" + urlencode({"query": expression, **parameters}))
    if response.status == 503:  # Still starting.
        return []
    answer = json.loads(response.body)
    assert answer["status"] == "success", answer
    return answer["data"]["result"]


def values(port, expression, **parameters):
    return [float(one["value"][1]) for one in query(port, expression, **parameters)]


@pytest.fixture(scope="module")
def subject():
    with Subject("churn", "freeze", name=telemetry.HOSTILE_NAME) as running:
        yield running


@contextlib.contextmanager
def prometheus(directory, subject, *flags):
    port, target = telemetry.free_port(), f"127.0.0.1:{subject.port}"
    job = {"job_name": "acton", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
    (directory / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    command = [
        telemetry.obtained("prometheus/usr/bin/prometheus"),
        f"--web.listen-address=127.0.0.1:{port}",
        f"--config.file={directory}/prometheus.yml",
        f"--storage.tsdb.path={directory}/data",
        "--scrape.discovery-reload-interval=100ms",
        *flags,
    ]
    with Process(command):
        eventually(lambda: values(port, "count_over_time(acton_gc_markers[5m]) > 1"), "two scrapes")
        yield port


def dashboard_queries():
    dashboard = json.loads((MONITORING / "dashboard.json").read_text())
    for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
        yield re.sub(r"\$(job|instance)", ".*", target["expr"]).replace("$__rate_interval", "5m")


def check_scraped(port, subject):
    for expression, value in expected_values(subject.info).items():
        assert values(port, expression) == [value], expression
    (info,) = query(port, "acton_runtime_info")
    assert info["metric"]["program"] == telemetry.HOSTILE_NAME_AS_UTF8
    for expression in dashboard_queries():
        assert query(port, expression.removesuffix(" > 0")), expression


def test_prometheus_with_native_histograms(tmp_path, subject):
    with prometheus(tmp_path, subject, "--enable-feature=native-histograms") as port:
        check_scraped(port, subject)
        assert values(port, f"histogram_count({PAUSES})") == [int(subject.info["collections"])]
        assert not query(port, f"{PAUSES}_bucket")
        for quantile, field in [(0.5, "pause_p50_ns"), (1, "pause_max_ns")]:
            (seconds,) = values(port, f"histogram_quantile({quantile}, {PAUSES})")
            assert seconds * 1e9 == pytest.approx(int(subject.info[field]), rel=0.091)
        low, high = map(float, query(port, PAUSES)[0]["histogram"][1]["buckets"][-1][1:3])
        assert low < int(subject.info["pause_max_ns"]) / 1e9 <= high


def test_prometheus_with_text(tmp_path, subject):
    with prometheus(tmp_path, subject) as port:
        check_scraped(port, subject)
        assert values(port, f"{PAUSES}_count") == [int(subject.info["collections"])]


def test_victoria_metrics_over_otlp(tmp_path):
    port = telemetry.free_port()
    command = [
        telemetry.obtained("victoria-metrics/usr/bin/victoria-metrics"),
        f"-httpListenAddr=127.0.0.1:{port}",
        f"-storageDataPath={tmp_path}",
        "-opentelemetry.usePrometheusNaming",
        "-search.latencyOffset=1ms",
        "-search.disableCache",
    ]
    with Process(command):
        eventually(lambda: get(port, "/health").status == 200, "VictoriaMetrics")
        url = f"http://127.0.0.1:{port}/opentelemetry"
        with Subject("churn", "freeze", "--rts-otlp-endpoint", url) as subject:
            scraped = re.findall(r"# TYPE (\S+) [cg]", get(subject.port, "/metrics").body.decode())
            assert subject.stop() == 0
            assert subject.text("stderr") == ""

        def has(expression, value):
            get(port, "/internal/force_flush")
            return values(port, expression) == [value]

        collections = int(subject.info["collections"])
        expected = {**expected_values(subject.info), f"{PAUSES}_count": collections}
        for expression, value in expected.items():
            eventually(lambda: has(expression, value), expression)  # noqa: B023
        assert sum(values(port, f"{PAUSES}_bucket")) == collections
        ranges = [one["metric"]["vmrange"] for one in query(port, f"{PAUSES}_bucket")]
        low, high = max(tuple(map(float, text.split("..."))) for text in ranges)
        assert low * 0.999 < int(subject.info["pause_max_ns"]) / 1e9 < high * 1.001
        assert [name for name in scraped if not query(port, name)] == []


def test_everything_shipped_names_metrics_that_exist(subject):
    text = get(subject.port, "/metrics").body.decode()
    families = set(re.findall(r"^# TYPE (\S+)", text, re.MULTILINE))
    series = set(re.findall(r"^\w+", text, re.MULTILINE))

    def named_in(path):
        return set(re.findall(r"\b(?:acton|process)_(?!rts)\w+", path.read_text()))

    for path in [MONITORING / "dashboard.json", MONITORING / "alerts.yml"]:
        assert named_in(path) and named_in(path) <= families | series


# For each alert, the series of a program in that trouble, by the minute.
TROUBLES = {
    "ActonNearMemoryCeiling": {
        "acton_gc_heap_live_bytes": "80x30",
        "acton_gc_heap_ceiling_bytes": "100x30",
    },
    "ActonShortOfMemory": {'acton_gc_pacer_decisions_total{rule="floor"}': "0+5x30"},
    "ActonCollectorCostly": {
        "acton_gc_cpu_time_seconds_total": "0+30x30",
        "process_cpu_time_seconds_total": "0+60x30",
    },
    "ActonLongPauses": {'acton_gc_mutator_utilization_ratio{window="100ms"}': "0x30"},
    "ActonBacklogGrowing": {"acton_mailbox_backlog": "0+5000x30"},
    "ActonWorkerStuck": {
        "acton_worker_busy_time_seconds_total": "0+60x30",
        "acton_worker_steps_total": "7x30",
    },
    "ActonUnhandledExceptions": {"acton_exceptions_unhandled_total": "0+1x30"},
}


def test_promtool_accepts_the_alerts_and_each_fires_on_its_trouble(tmp_path):
    promtool, rules = telemetry.obtained("promtool/usr/bin/promtool"), MONITORING / "alerts.yml"
    assert f"{len(TROUBLES)} rules found" in support.output([promtool, "check", "rules", rules])
    firing = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "29m"}
    tests = [
        {
            "interval": "1m",
            "input_series": [{"series": name, "values": text} for name, text in series.items()],
            "promql_expr_test": [
                {**firing, "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}]}
            ],
        }
        for alert, series in TROUBLES.items()
    ]
    (tmp_path / "tests.yml").write_text(json.dumps({"rule_files": [str(rules)], "tests": tests}))
    support.output([promtool, "test", "rules", tmp_path / "tests.yml"])
