// The protobuf bodies of an OTLP metrics export.
#pragma once

#include "telemetry/metrics.h"

struct otlp_options {
    const struct attribute *resource;
    size_t resource_count;
    bool explicit_buckets; // In place of exponential histograms.
};

// An ExportMetricsServiceRequest with cumulative values.
struct bytes telemetry_otlp_request(struct arena *arena, const struct snapshot *snapshot,
                                    const struct otlp_options *options);

// What a receiver had to say: no points and an empty message if nothing, or nothing legible.
struct otlp_remark {
    uint64_t rejected_points;
    const char *message;
};

// From the ExportMetricsServiceResponse of a success, or else the google.rpc.Status of a failure.
struct otlp_remark telemetry_otlp_remark(struct arena *arena, bool success, struct bytes body);
