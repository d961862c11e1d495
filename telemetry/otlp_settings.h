// What the flags and OpenTelemetry's environment variables ask for.
#pragma once

#include "telemetry/http_client.h"
#include "telemetry/otlp.h"

// Whether OTEL_METRICS_EXPORTER names this exporter, and the SDK is not disabled.
bool telemetry_otel_names_exporter(const char *exporter);

// The `HOST:PORT` that OTEL_EXPORTER_PROMETHEUS_HOST and _PORT give.
const char *telemetry_otel_prometheus_address(struct arena *arena);

// Whether the environment asks for OTLP: by naming it, or by an endpoint and no other exporter.
bool telemetry_otel_wants_otlp(void);

struct otlp_settings {
    struct http_client client;
    struct otlp_options options;
    bool has_secrets;            // Headers or a query, which a receiver's words might repeat.
    uint64_t interval_ns;        // From the start of one export to the next.
    uint64_t export_timeout_ns;  // For an export with its retries.
    uint64_t request_timeout_ns; // For one attempt.
};

// `flag_url` is that of --rts-otlp-endpoint, or NULL. A bad URL, header or certificate ends the
// program; another bad variable gets a warning and its default, as the specification says.
struct otlp_settings telemetry_otlp_settings(struct arena *arena, const char *flag_url);
