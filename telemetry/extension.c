// Telemetry's flags, and the exporters that they start. A program that asks for none pays for a
// few looks at its environment.
#include "rts/extension.h"

#include <stdlib.h>

#include "acton_rts_config.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "rts/logging.h"
#include "telemetry/exporter.h"
#include "telemetry/monitor.h"
#include "telemetry/otlp_push.h"
#include "telemetry/otlp_settings.h"
#include "telemetry/recorder.h"
#include "telemetry/scrape.h"
#include "telemetry/snapshot.h"

#define SHORTEST_PERIOD_SECONDS 0.01
#define LONGEST_PERIOD_SECONDS 86400.0

// Written once, when the flags are parsed; NULL for a flag that was not given.
static struct {
    const char *metrics_listen;
    const char *otlp_endpoint;
    const char *telemetry_path;
    const char *telemetry_period;
    const char *mon_socket_path;
    const char *mon_log_path;
    const char *mon_log_period;
    const char *mon_on_exit;
} given;

static const struct rts_flag flags[] = {
    {"rts-metrics-listen", "[HOST:]PORT",
     "Serve Prometheus metrics, on loopback unless HOST is given", &given.metrics_listen},
    {"rts-otlp-endpoint", "URL", "Push metrics to an OTLP/HTTP receiver", &given.otlp_endpoint},
    {"rts-telemetry-path", "FILE", "Append snapshots to FILE, for `acton-rts report`",
     &given.telemetry_path},
    {"rts-telemetry-period", "SECONDS", "Time between those snapshots (default 1)",
     &given.telemetry_period},
    {"rts-mon-socket-path", "PATH", "Serve worker statistics on a Unix socket, for actonmon",
     &given.mon_socket_path},
    {"rts-mon-log-path", "FILE", "Write worker statistics to FILE as lines of JSON",
     &given.mon_log_path},
    {"rts-mon-log-period", "SECONDS", "Time between those lines (default 30)",
     &given.mon_log_period},
    {"rts-mon-on-exit", NULL, "Print worker statistics as JSON at exit", &given.mon_on_exit},
    {0},
};

static uint64_t period_ns(const char *flag, const char *text, double default_seconds) {
    char *end = NULL;
    double seconds = text ? strtod(text, &end) : default_seconds;
    if ((end && *end) || !(seconds >= SHORTEST_PERIOD_SECONDS && seconds <= LONGEST_PERIOD_SECONDS))
        rts_fatal(NULL, "%s must be a number of seconds from %g to %g, not '%s'", flag,
                  SHORTEST_PERIOD_SECONDS, LONGEST_PERIOD_SECONDS, text);
    return (uint64_t)(seconds * GC_SECOND);
}

static void serve_metrics(struct arena *arena, const char *source, const char *text) {
    struct address address;
    const char *error = telemetry_parse_address(arena, text, &address);
    if (error)
        rts_fatal("An address looks like 9464, 0.0.0.0:9464 or [::1]:9464.",
                  "%s cannot use '%s': %s", source, text, error);
    int listener = telemetry_listen_tcp(address, &error);
    if (listener < 0)
        rts_fatal(NULL, "%s cannot listen on port %s of %s: %s", source, address.port, address.host,
                  error);
    telemetry_serve(source, listener, telemetry_answer_scrape);
}

static void serve_monitor(const char *path) {
    const char *error = NULL;
    int listener = telemetry_listen_unix(path, &error);
    if (listener < 0)
        rts_fatal(NULL, "--rts-mon-socket-path cannot listen at %s: %s", path, error);
    telemetry_serve("--rts-mon-socket-path", listener, telemetry_answer_monitor);
}

static void start_exporters(void) {
    uint64_t snapshot_period_ns = period_ns("--rts-telemetry-period", given.telemetry_period, 1);
    uint64_t log_period_ns = period_ns("--rts-mon-log-period", given.mon_log_period, 30);
    if (given.telemetry_period && !given.telemetry_path)
        rts_fatal(NULL, "--rts-telemetry-period needs --rts-telemetry-path");

    struct arena arena = {0};
    if (given.metrics_listen)
        serve_metrics(&arena, "--rts-metrics-listen", given.metrics_listen);
    else if (telemetry_otel_names_exporter("prometheus"))
        serve_metrics(&arena, "OTEL_METRICS_EXPORTER", telemetry_otel_prometheus_address(&arena));
    telemetry_arena_free(&arena);
    if (given.mon_socket_path)
        serve_monitor(given.mon_socket_path);
    if (given.otlp_endpoint || telemetry_otel_wants_otlp())
        telemetry_otlp_start(given.otlp_endpoint);
    if (given.telemetry_path)
        telemetry_record_snapshots(given.telemetry_path, snapshot_period_ns);
    if (given.mon_log_path)
        telemetry_record_monitor_log(given.mon_log_path, log_period_ns);
}

// The environment may be meant for other programs too, so it earns only a warning.
static void refuse_exporters(void) {
    for (const struct rts_flag *flag = flags; flag->name; flag++)
        if (*flag->value && flag->value != &given.mon_on_exit)
            rts_fatal("Build without --no-threads.", "--%s needs a thread of its own", flag->name);
    if (telemetry_otel_wants_otlp() || telemetry_otel_names_exporter("prometheus"))
        gc_warn("Ignoring the OTEL_* variables: this program was built without threads");
}

static void start(const char *program) {
    telemetry_set_program(program);
    if (RTS_CFG_THREADS)
        start_exporters();
    else
        refuse_exporters();
}

static void stop(void) {
    struct arena arena = {0};
    if (given.mon_on_exit)
        puts(telemetry_monitor_statistics(&arena));
    telemetry_arena_free(&arena);
    // The program's own output must not wait for a slow receiver.
    fflush(stdout);
    telemetry_exporters_stop();
}

const struct rts_extension rts_extension = {flags, start, stop};
