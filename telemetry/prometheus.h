// Writes metrics in the two formats that Prometheus scrapes.
#pragma once

#include "telemetry/metrics.h"

// Text format 0.0.4, with classic histograms.
struct bytes telemetry_prometheus_text(struct arena *arena, const struct metric *metrics);

// Delimited io.prometheus.client.MetricFamily messages. Each histogram is there in both forms, so
// that a server with native histograms turned off still gets buckets.
struct bytes telemetry_prometheus_protobuf(struct arena *arena, const struct metric *metrics);
