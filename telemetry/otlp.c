// Turns metrics into an OTLP export request, and reads the answer.
#include "telemetry/otlp.h"

#define CUMULATIVE 2

// clang-format off
// The fields of opentelemetry.proto that we use. A repeated field of which we send one is PLAIN,
// a member of a oneof is REQUIRED or a message, and enums and int64 are varints too.
#define ANY_VALUE(X, M)                                                                            \
    X(M, REQUIRED, STRING,                          string_value,             1)
PROTOBUF_PRIVATE(otlp_value, "AnyValue", ANY_VALUE);

#define KEY_VALUE(X, M)                                                                            \
    X(M, PLAIN,    STRING,                          key,                      1)                   \
    X(M, PLAIN,    MESSAGE(otlp_value),             value,                    2)
PROTOBUF_PRIVATE(otlp_attribute, "KeyValue", KEY_VALUE);

#define NUMBER_POINT(X, M)                                                                         \
    X(M, PLAIN,    FIXED64,                         start_time_unix_nano,     2)                   \
    X(M, PLAIN,    FIXED64,                         time_unix_nano,           3)                   \
    X(M, REQUIRED, DOUBLE,                          as_double,                4)                   \
    X(M, REPEATED, MESSAGE(otlp_attribute),         attributes,               7)
PROTOBUF_PRIVATE(otlp_number_point, "NumberDataPoint", NUMBER_POINT);

#define NUMBERS(X, M)                                                                              \
    X(M, REPEATED, MESSAGE(otlp_number_point),      data_points,              1)                   \
    X(M, PLAIN,    UINT64,                          aggregation_temporality,  2)                   \
    X(M, PLAIN,    BOOL,                            is_monotonic,             3)
PROTOBUF_PRIVATE(otlp_numbers, "Gauge or Sum", NUMBERS);

#define EXPLICIT_POINT(X, M)                                                                       \
    X(M, PLAIN,    FIXED64,                         start_time_unix_nano,     2)                   \
    X(M, PLAIN,    FIXED64,                         time_unix_nano,           3)                   \
    X(M, PLAIN,    FIXED64,                         count,                    4)                   \
    X(M, REQUIRED, DOUBLE,                          sum,                      5)                   \
    X(M, REPEATED, FIXED64,                         bucket_counts,            6)                   \
    X(M, REPEATED, DOUBLE,                          explicit_bounds,          7)                   \
    X(M, PLAIN,    DOUBLE,                          max,                     12)
PROTOBUF_PRIVATE(otlp_explicit_point, "HistogramDataPoint", EXPLICIT_POINT);

#define EXPLICIT(X, M)                                                                             \
    X(M, PLAIN,    MESSAGE(otlp_explicit_point),    data_points,              1)                   \
    X(M, PLAIN,    UINT64,                          aggregation_temporality,  2)
PROTOBUF_PRIVATE(otlp_explicit, "Histogram", EXPLICIT);

#define BUCKETS(X, M)                                                                              \
    X(M, PLAIN,    SINT32,                          offset,                   1)                   \
    X(M, REPEATED, UINT64,                          bucket_counts,            2)
PROTOBUF_PRIVATE(otlp_buckets, "Buckets", BUCKETS);

#define EXPONENTIAL_POINT(X, M)                                                                    \
    X(M, PLAIN,    FIXED64,                         start_time_unix_nano,     2)                   \
    X(M, PLAIN,    FIXED64,                         time_unix_nano,           3)                   \
    X(M, PLAIN,    FIXED64,                         count,                    4)                   \
    X(M, REQUIRED, DOUBLE,                          sum,                      5)                   \
    X(M, PLAIN,    SINT32,                          scale,                    6)                   \
    X(M, PLAIN,    FIXED64,                         zero_count,               7)                   \
    X(M, PLAIN,    MESSAGE(otlp_buckets),           positive,                 8)                   \
    X(M, PLAIN,    DOUBLE,                          max,                     13)                   \
    X(M, PLAIN,    DOUBLE,                          zero_threshold,          14)
PROTOBUF_PRIVATE(otlp_exponential_point, "ExponentialHistogramDataPoint", EXPONENTIAL_POINT);

#define EXPONENTIAL(X, M)                                                                          \
    X(M, PLAIN,    MESSAGE(otlp_exponential_point), data_points,              1)                   \
    X(M, PLAIN,    UINT64,                          aggregation_temporality,  2)
PROTOBUF_PRIVATE(otlp_exponential, "ExponentialHistogram", EXPONENTIAL);

#define METRIC(X, M)                                                                               \
    X(M, PLAIN,    STRING,                          name,                     1)                   \
    X(M, PLAIN,    STRING,                          description,              2)                   \
    X(M, PLAIN,    STRING,                          unit,                     3)                   \
    X(M, PLAIN,    MESSAGE(otlp_numbers),           gauge,                    5)                   \
    X(M, PLAIN,    MESSAGE(otlp_numbers),           sum,                      7)                   \
    X(M, PLAIN,    MESSAGE(otlp_explicit),          histogram,                9)                   \
    X(M, PLAIN,    MESSAGE(otlp_exponential),       exponential_histogram,   10)
PROTOBUF_PRIVATE(otlp_metric, "Metric", METRIC);

#define SCOPE(X, M)                                                                                \
    X(M, PLAIN,    STRING,                          name,                     1)                   \
    X(M, PLAIN,    STRING,                          version,                  2)
PROTOBUF_PRIVATE(otlp_scope, "InstrumentationScope", SCOPE);

#define SCOPE_METRICS(X, M)                                                                        \
    X(M, PLAIN,    MESSAGE(otlp_scope),             scope,                    1)                   \
    X(M, REPEATED, MESSAGE(otlp_metric),            metrics,                  2)
PROTOBUF_PRIVATE(otlp_scope_metrics, "ScopeMetrics", SCOPE_METRICS);

#define RESOURCE(X, M)                                                                             \
    X(M, REPEATED, MESSAGE(otlp_attribute),         attributes,               1)
PROTOBUF_PRIVATE(otlp_resource, "Resource", RESOURCE);

#define RESOURCE_METRICS(X, M)                                                                     \
    X(M, PLAIN,    MESSAGE(otlp_resource),          resource,                 1)                   \
    X(M, PLAIN,    MESSAGE(otlp_scope_metrics),     scope_metrics,            2)
PROTOBUF_PRIVATE(otlp_resource_metrics, "ResourceMetrics", RESOURCE_METRICS);

#define REQUEST(X, M)                                                                              \
    X(M, PLAIN,    MESSAGE(otlp_resource_metrics),  resource_metrics,         1)
PROTOBUF_PRIVATE(otlp_request, "ExportMetricsServiceRequest", REQUEST);

#define COMPLAINT(X, M)                                                                            \
    X(M, PLAIN,    UINT64,                          number,                   1)                   \
    X(M, PLAIN,    STRING,                          message,                  2)
PROTOBUF_PRIVATE(otlp_complaint, "ExportMetricsPartialSuccess or google.rpc.Status", COMPLAINT);

#define RESPONSE(X, M)                                                                             \
    X(M, PLAIN,    MESSAGE(otlp_complaint),         partial_success,          1)
PROTOBUF_PRIVATE(otlp_response, "ExportMetricsServiceResponse", RESPONSE);
// clang-format on

// Initializers for the times of a data point.
#define TIMES(snapshot)                                                                            \
    .start_time_unix_nano = (snapshot)->process->start_unix_ns,                                    \
    .time_unix_nano = (snapshot)->time_unix_ns

static struct otlp_attribute **
attribute_messages(struct arena *arena, const struct attribute *attributes, size_t count) {
    struct otlp_attribute **messages = TELEMETRY_NEW(arena, struct otlp_attribute *, count);
    for (size_t i = 0; i < count; i++)
        messages[i] = PROTOBUF_NEW(
            arena, otlp_attribute, .key = attributes[i].key,
            .value = PROTOBUF_NEW(arena, otlp_value, .string_value = attributes[i].value));
    return messages;
}

static struct otlp_numbers *numbers_message(struct arena *arena, const struct snapshot *snapshot,
                                            const struct metric *metric) {
    struct otlp_numbers *numbers = PROTOBUF_NEW(
        arena, otlp_numbers,
        .data_points = TELEMETRY_NEW(arena, struct otlp_number_point *, metric->point_count),
        .aggregation_temporality = metric->kind == METRIC_GAUGE ? 0 : CUMULATIVE,
        .is_monotonic = metric->kind == METRIC_COUNTER);
    for (size_t i = 0; i < metric->point_count; i++) {
        const struct metric_point *point = &metric->points[i];
        struct otlp_number_point *message = PROTOBUF_NEW(
            arena, otlp_number_point, TIMES(snapshot), .as_double = point->value,
            .n_attributes = point->attribute_count,
            .attributes = attribute_messages(arena, point->attributes, point->attribute_count));
        PROTOBUF_APPEND(numbers, data_points, message);
    }
    return numbers;
}

// Initializers for what both kinds of histogram point have.
#define TOTALS(histogram)                                                                          \
    .count = (histogram)->count, .sum = (double)(histogram)->sum_ns / 1e9,                         \
    .max = (double)(histogram)->max_ns / 1e9

static struct otlp_explicit *explicit_message(struct arena *arena, const struct snapshot *snapshot,
                                              const struct snapshot_histogram *histogram) {
    struct metric_buckets *buckets = telemetry_coarse_buckets(arena, histogram);
    struct otlp_explicit_point *point =
        PROTOBUF_NEW(arena, otlp_explicit_point, TIMES(snapshot), TOTALS(histogram),
                     .n_bucket_counts = METRIC_BOUNDS + 1, .bucket_counts = buckets->counts,
                     .n_explicit_bounds = METRIC_BOUNDS, .explicit_bounds = buckets->bounds);
    return PROTOBUF_NEW(arena, otlp_explicit, .data_points = point,
                        .aggregation_temporality = CUMULATIVE);
}

static struct otlp_exponential *exponential_message(struct arena *arena,
                                                    const struct snapshot *snapshot,
                                                    const struct snapshot_histogram *histogram) {
    struct otlp_buckets *buckets =
        PROTOBUF_NEW(arena, otlp_buckets, .offset = histogram->offset,
                     .n_bucket_counts = histogram->n_counts, .bucket_counts = histogram->counts);
    struct otlp_exponential_point *point =
        PROTOBUF_NEW(arena, otlp_exponential_point, TIMES(snapshot), TOTALS(histogram),
                     .scale = GC_HISTOGRAM_SCALE, .zero_count = histogram->zero_count,
                     .positive = buckets, .zero_threshold = gc_histogram_bound_seconds(0));
    return PROTOBUF_NEW(arena, otlp_exponential, .data_points = point,
                        .aggregation_temporality = CUMULATIVE);
}

static struct otlp_metric *metric_message(struct arena *arena, const struct snapshot *snapshot,
                                          const struct metric *metric, bool explicit_buckets) {
    struct otlp_metric *message = PROTOBUF_NEW(arena, otlp_metric, .name = metric->name,
                                               .description = metric->help, .unit = metric->unit);
    const struct snapshot_histogram *histogram = metric->points[0].histogram;
    if (metric->kind == METRIC_GAUGE)
        message->gauge = numbers_message(arena, snapshot, metric);
    else if (metric->kind != METRIC_HISTOGRAM)
        message->sum = numbers_message(arena, snapshot, metric);
    else if (explicit_buckets)
        message->histogram = explicit_message(arena, snapshot, histogram);
    else
        message->exponential_histogram = exponential_message(arena, snapshot, histogram);
    return message;
}

struct bytes telemetry_otlp_request(struct arena *arena, const struct snapshot *snapshot,
                                    const struct otlp_options *options) {
    const struct metric *metrics = telemetry_metrics(arena, snapshot);
    size_t count = 0;
    for (const struct metric *metric = metrics; metric; metric = metric->next)
        count++;

    struct otlp_scope *scope = PROTOBUF_NEW(arena, otlp_scope, .name = "acton-rts",
                                            .version = snapshot->process->runtime_version);
    struct otlp_scope_metrics *in_scope =
        PROTOBUF_NEW(arena, otlp_scope_metrics, .scope = scope,
                     .metrics = TELEMETRY_NEW(arena, struct otlp_metric *, count));
    for (const struct metric *metric = metrics; metric; metric = metric->next)
        PROTOBUF_APPEND(in_scope, metrics,
                        metric_message(arena, snapshot, metric, options->explicit_buckets));

    struct otlp_resource *resource = PROTOBUF_NEW(
        arena, otlp_resource, .n_attributes = options->resource_count,
        .attributes = attribute_messages(arena, options->resource, options->resource_count));
    struct otlp_resource_metrics *all =
        PROTOBUF_NEW(arena, otlp_resource_metrics, .resource = resource, .scope_metrics = in_scope);
    struct otlp_request *request = PROTOBUF_NEW(arena, otlp_request, .resource_metrics = all);
    return telemetry_encode(arena, &request->base);
}

struct otlp_remark telemetry_otlp_remark(struct arena *arena, bool success, struct bytes body) {
    const struct otlp_complaint *complaint = NULL;
    if (success) {
        const struct otlp_response *response =
            telemetry_decode(arena, &PROTOBUF_TYPE(otlp_response), body);
        complaint = response ? response->partial_success : NULL;
    } else {
        complaint = telemetry_decode(arena, &PROTOBUF_TYPE(otlp_complaint), body);
    }
    if (!complaint)
        return (struct otlp_remark){.message = ""};
    return (struct otlp_remark){success ? complaint->number : 0, complaint->message};
}
