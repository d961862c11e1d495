// Turns metrics into Prometheus's names and its text and protobuf formats.
#include "telemetry/prometheus.h"

#include <inttypes.h>
#include <string.h>

// Enough digits for every whole number of bytes and every bucket bound.
#define NUMBER "%.15g"

// clang-format off
// The fields of io.prometheus.client that we write. Its enum and uint32 are varints too.
#define LABEL(X, M)                                                                                \
    X(M, REQUIRED, STRING,                        name,              1)                            \
    X(M, REQUIRED, STRING,                        value,             2)
PROTOBUF_PRIVATE(prometheus_label, "LabelPair", LABEL);

#define VALUE(X, M)                                                                                \
    X(M, REQUIRED, DOUBLE,                        value,             1)
PROTOBUF_PRIVATE(prometheus_value, "Gauge or Counter", VALUE);

#define BUCKET(X, M)                                                                               \
    X(M, REQUIRED, UINT64,                        cumulative_count,  1)                            \
    X(M, REQUIRED, DOUBLE,                        upper_bound,       2)
PROTOBUF_PRIVATE(prometheus_bucket, "Bucket", BUCKET);

#define SPAN(X, M)                                                                                 \
    X(M, REQUIRED, SINT32,                        offset,            1)                            \
    X(M, REQUIRED, UINT64,                        length,            2)
PROTOBUF_PRIVATE(prometheus_span, "BucketSpan", SPAN);

#define HISTOGRAM(X, M)                                                                            \
    X(M, REQUIRED, UINT64,                        sample_count,      1)                            \
    X(M, REQUIRED, DOUBLE,                        sample_sum,        2)                            \
    X(M, REPEATED, MESSAGE(prometheus_bucket),    bucket,            3)                            \
    X(M, REQUIRED, SINT32,                        schema,            5)                            \
    X(M, REQUIRED, DOUBLE,                        zero_threshold,    6)                            \
    X(M, REQUIRED, UINT64,                        zero_count,        7)                            \
    X(M, PLAIN,    MESSAGE(prometheus_span),      positive_span,    12)                            \
    X(M, REPEATED, SINT64,                        positive_delta,   13)
PROTOBUF_PRIVATE(prometheus_histogram, "Histogram", HISTOGRAM);

#define SERIES(X, M)                                                                               \
    X(M, REPEATED, MESSAGE(prometheus_label),     label,             1)                            \
    X(M, PLAIN,    MESSAGE(prometheus_value),     gauge,             2)                            \
    X(M, PLAIN,    MESSAGE(prometheus_value),     counter,           3)                            \
    X(M, PLAIN,    MESSAGE(prometheus_histogram), histogram,         7)
PROTOBUF_PRIVATE(prometheus_series, "Metric", SERIES);

#define FAMILY(X, M)                                                                               \
    X(M, REQUIRED, STRING,                        name,              1)                            \
    X(M, REQUIRED, STRING,                        help,              2)                            \
    X(M, REQUIRED, UINT64,                        type,              3)                            \
    X(M, REPEATED, MESSAGE(prometheus_series),    metric,            4)
PROTOBUF_PRIVATE(prometheus_family, "MetricFamily", FAMILY);
// clang-format on

static const struct {
    const char *name;
    unsigned number;
} types[] = {
    [METRIC_COUNTER] = {"counter", 0},
    [METRIC_AMOUNT] = {"gauge", 1},
    [METRIC_GAUGE] = {"gauge", 1},
    [METRIC_HISTOGRAM] = {"histogram", 4},
};

static const char *unit_suffix(const char *unit) {
    if (strcmp(unit, "s") == 0)
        return "_seconds";
    if (strcmp(unit, "By") == 0)
        return "_bytes";
    return strcmp(unit, "1") == 0 ? "_ratio" : "";
}

// By OpenTelemetry's rules, so that a metric has one name whether it is scraped or pushed.
static const char *family_name(struct arena *arena, const struct metric *metric) {
    char *name = telemetry_format(arena, "%s%s%s", metric->name, unit_suffix(metric->unit),
                                  metric->kind == METRIC_COUNTER ? "_total" : "");
    for (char *dot = strchr(name, '.'); dot; dot = strchr(dot, '.'))
        *dot = '_';
    return name;
}

static void write_label_value(FILE *out, const char *value) {
    for (; *value; value++) {
        if (strchr("\\\"\n", *value))
            fputc('\\', out);
        fputc(*value == '\n' ? 'n' : *value, out);
    }
}

static void write_number(FILE *out, const char *name, const struct metric_point *point) {
    fputs(name, out);
    for (size_t i = 0; i < point->attribute_count; i++) {
        fprintf(out, "%c%s=\"", i == 0 ? '{' : ',', point->attributes[i].key);
        write_label_value(out, point->attributes[i].value);
        fputs(i + 1 == point->attribute_count ? "\"}" : "\"", out);
    }
    fprintf(out, " " NUMBER "\n", point->value);
}

static void write_histogram(FILE *out, struct arena *arena, const char *name,
                            const struct snapshot_histogram *histogram) {
    const struct metric_buckets *buckets = telemetry_coarse_buckets(arena, histogram);
    uint64_t count = 0;
    for (unsigned i = 0; i < METRIC_BOUNDS; i++) {
        count += buckets->counts[i];
        fprintf(out, "%s_bucket{le=\"" NUMBER "\"} %" PRIu64 "\n", name, buckets->bounds[i], count);
    }
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, histogram->count);
    fprintf(out, "%s_sum " NUMBER "\n", name, (double)histogram->sum_ns / 1e9);
    fprintf(out, "%s_count %" PRIu64 "\n", name, histogram->count);
}

struct bytes telemetry_prometheus_text(struct arena *arena, const struct metric *metrics) {
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    for (const struct metric *metric = metrics; metric; metric = metric->next) {
        const char *name = family_name(arena, metric);
        fprintf(out, "# HELP %s %s\n", name, metric->help);
        fprintf(out, "# TYPE %s %s\n", name, types[metric->kind].name);
        for (size_t i = 0; i < metric->point_count; i++) {
            if (metric->kind == METRIC_HISTOGRAM)
                write_histogram(out, arena, name, metric->points[i].histogram);
            else
                write_number(out, name, &metric->points[i]);
        }
    }
    return telemetry_writer_close(&writer, arena);
}

static struct prometheus_histogram *histogram_message(struct arena *arena,
                                                      const struct snapshot_histogram *histogram) {
    // Prometheus numbers a bucket by its upper bound, OTLP by its lower one.
    struct prometheus_span *span = PROTOBUF_NEW(
        arena, prometheus_span, .offset = histogram->offset + 1, .length = histogram->n_counts);
    struct prometheus_histogram *message = PROTOBUF_NEW(
        arena, prometheus_histogram, .sample_count = histogram->count,
        .sample_sum = (double)histogram->sum_ns / 1e9,
        .bucket = TELEMETRY_NEW(arena, struct prometheus_bucket *, METRIC_BOUNDS),
        .schema = GC_HISTOGRAM_SCALE, .zero_threshold = gc_histogram_bound_seconds(0),
        .zero_count = histogram->zero_count, .positive_span = histogram->n_counts ? span : NULL,
        .positive_delta = TELEMETRY_NEW(arena, int64_t, histogram->n_counts));

    uint64_t previous = 0;
    for (size_t i = 0; i < histogram->n_counts; i++) {
        PROTOBUF_APPEND(message, positive_delta, (int64_t)(histogram->counts[i] - previous));
        previous = histogram->counts[i];
    }

    const struct metric_buckets *buckets = telemetry_coarse_buckets(arena, histogram);
    uint64_t count = 0;
    for (unsigned i = 0; i < METRIC_BOUNDS; i++) {
        count += buckets->counts[i];
        PROTOBUF_APPEND(message, bucket,
                        PROTOBUF_NEW(arena, prometheus_bucket, .cumulative_count = count,
                                     .upper_bound = buckets->bounds[i]));
    }
    return message;
}

static struct prometheus_series *series_message(struct arena *arena, enum metric_kind kind,
                                                const struct metric_point *point) {
    struct prometheus_series *series = PROTOBUF_NEW(
        arena, prometheus_series,
        .label = TELEMETRY_NEW(arena, struct prometheus_label *, point->attribute_count));
    for (size_t i = 0; i < point->attribute_count; i++)
        PROTOBUF_APPEND(series, label,
                        PROTOBUF_NEW(arena, prometheus_label, .name = point->attributes[i].key,
                                     .value = point->attributes[i].value));
    if (kind == METRIC_HISTOGRAM)
        series->histogram = histogram_message(arena, point->histogram);
    else if (kind == METRIC_COUNTER)
        series->counter = PROTOBUF_NEW(arena, prometheus_value, .value = point->value);
    else
        series->gauge = PROTOBUF_NEW(arena, prometheus_value, .value = point->value);
    return series;
}

struct bytes telemetry_prometheus_protobuf(struct arena *arena, const struct metric *metrics) {
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    for (const struct metric *metric = metrics; metric; metric = metric->next) {
        struct prometheus_family *family = PROTOBUF_NEW(
            arena, prometheus_family, .name = family_name(arena, metric), .help = metric->help,
            .type = types[metric->kind].number,
            .metric = TELEMETRY_NEW(arena, struct prometheus_series *, metric->point_count));
        for (size_t i = 0; i < metric->point_count; i++)
            PROTOBUF_APPEND(family, metric,
                            series_message(arena, metric->kind, &metric->points[i]));
        struct bytes encoded = telemetry_encode_delimited(arena, &family->base);
        fwrite(encoded.data, 1, encoded.size, out);
    }
    return telemetry_writer_close(&writer, arena);
}
