// The descriptors of acton_rts.proto, and conversions from the collector's own types.
#include "telemetry/schema.h"

#include "gc/arithmetic.h"

PROTOBUF_DEFINE(snapshot_gc_info, "GcInfo", SNAPSHOT_GC_INFO);
PROTOBUF_DEFINE(snapshot_process, "Process", SNAPSHOT_PROCESS);
PROTOBUF_DEFINE(snapshot_histogram, "Histogram", SNAPSHOT_HISTOGRAM);
PROTOBUF_DEFINE(snapshot_tally, "Tally", SNAPSHOT_TALLY);
PROTOBUF_DEFINE(snapshot_utilization, "Utilization", SNAPSHOT_UTILIZATION);
PROTOBUF_DEFINE(snapshot_cycle, "Cycle", SNAPSHOT_CYCLE);
PROTOBUF_DEFINE(snapshot_collector, "Collector", SNAPSHOT_COLLECTOR);
PROTOBUF_DEFINE(snapshot_worker, "Worker", SNAPSHOT_WORKER);
PROTOBUF_DEFINE(snapshot_scheduler, "Scheduler", SNAPSHOT_SCHEDULER);
PROTOBUF_DEFINE(snapshot, "Snapshot", SNAPSHOT);

static size_t text_count(gc_info_texts texts) {
    size_t count = 0;
    while (texts[count])
        count++;
    return count;
}

#define COPY_text(name) .name = info->name,
#define COPY_number(name) .name = info->name,
#define COPY_flag(name) .name = info->name,
#define COPY_texts(name) .n_##name = text_count(info->name), .name = (const char **)info->name,
#define COPY_optional(name) .has_##name = info->name.present, .name = info->name.value,
#define COPY(type, name, number, meaning) COPY_##type(name)

struct snapshot_gc_info *telemetry_gc_info_message(struct arena *arena,
                                                   const struct gc_info *info) {
    return PROTOBUF_NEW(arena, snapshot_gc_info, GC_INFO_FIELDS(COPY));
}

struct snapshot_histogram *telemetry_histogram_message(struct arena *arena,
                                                       const struct gc_histogram *histogram) {
    unsigned first = 1;
    unsigned end = GC_HISTOGRAM_BUCKETS;
    while (end > first && histogram->buckets[end - 1] == 0)
        end--;
    while (first < end && histogram->buckets[first] == 0)
        first++;
    uint64_t *counts =
        telemetry_copy(arena, &histogram->buckets[first], (end - first) * sizeof(uint64_t));
    return PROTOBUF_NEW(
        arena, snapshot_histogram, .count = gc_histogram_count(histogram),
        .sum_ns = histogram->sum_ns, .p50_ns = gc_histogram_percentile_ns(histogram, 50),
        .p99_ns = gc_histogram_percentile_ns(histogram, 99), .max_ns = histogram->max_ns,
        .zero_count = histogram->buckets[0], .offset = SNAPSHOT_LOWEST_INDEX + (int)first - 1,
        .n_counts = end - first, .counts = counts);
}

struct gc_histogram telemetry_histogram_of(const struct snapshot_histogram *message) {
    struct gc_histogram histogram = {
        .sum_ns = message->sum_ns, .max_ns = message->max_ns, .buckets = {message->zero_count}};
    int64_t bucket = (int64_t)message->offset - (int64_t)SNAPSHOT_LOWEST_INDEX + 1;
    for (size_t i = 0; i < message->n_counts; i++, bucket++)
        if (bucket > 0 && bucket < GC_HISTOGRAM_BUCKETS)
            histogram.buckets[bucket] = message->counts[i];
    return histogram;
}

uint64_t telemetry_used_bytes(const struct snapshot_gc_info *gc) {
    return gc->heap_size - gc->free_bytes;
}

uint64_t telemetry_committed_bytes(const struct snapshot_gc_info *gc) {
    return gc->heap_size - gc->unmapped_bytes;
}

uint64_t telemetry_ceiling_bytes(const struct snapshot_gc_info *gc) {
    return gc_scale(gc->memory_limit, gc->heap_ceiling_percent, 100);
}

bool telemetry_is_same_run(const struct snapshot_process *one,
                           const struct snapshot_process *other) {
    return one->pid == other->pid && one->start_unix_ns == other->start_unix_ns;
}
