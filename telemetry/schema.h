// The messages of acton_rts.proto as C structs. That file says what each field means.
#pragma once

#include "gc/histogram.h"
#include "gc/info.h"
#include "telemetry/protobuf.h"

// The package's name. It opens every snapshot, and so marks a telemetry file as one.
#define SNAPSHOT_SCHEMA "acton_rts.v1"

// clang-format off
// GcInfo's rows come from the collector's own table.
#define GC_INFO_AS_text     PLAIN,    STRING
#define GC_INFO_AS_texts    REPEATED, STRING
#define GC_INFO_AS_number   PLAIN,    UINT64
#define GC_INFO_AS_flag     PLAIN,    BOOL
#define GC_INFO_AS_optional OPTIONAL, UINT64
#define GC_INFO_ROW(X, ...) X(snapshot_gc_info, __VA_ARGS__)
#define GC_INFO_PROTOBUF_MEMBER(type, name, number, meaning)                                       \
    GC_INFO_ROW(PROTOBUF_MEMBER, GC_INFO_AS_##type, name, number)
#define GC_INFO_PROTOBUF_FIELD(type, name, number, meaning)                                        \
    GC_INFO_ROW(PROTOBUF_FIELD, GC_INFO_AS_##type, name, number)
#define GC_INFO_PROTOBUF_INDEX(type, name, number, meaning)                                        \
    GC_INFO_ROW(PROTOBUF_INDEX, GC_INFO_AS_##type, name, number)
#define GC_INFO_PROTOBUF_RANGE(type, name, number, meaning)                                        \
    GC_INFO_ROW(PROTOBUF_RANGE, GC_INFO_AS_##type, name, number)
#define SNAPSHOT_GC_INFO(X, M) GC_INFO_FIELDS(GC_INFO_##X)
PROTOBUF_DECLARE(snapshot_gc_info, SNAPSHOT_GC_INFO);

#define SNAPSHOT_PROCESS(X, M)                                                                     \
    X(M, PLAIN,    STRING,                        name,                  1)                        \
    X(M, PLAIN,    UINT64,                        pid,                   2)                        \
    X(M, PLAIN,    STRING,                        runtime_version,       3)                        \
    X(M, PLAIN,    UINT64,                        start_unix_ns,         4)                        \
    X(M, PLAIN,    UINT64,                        uptime_ns,             5)                        \
    X(M, PLAIN,    UINT64,                        cpu_ns,                6)                        \
    X(M, PLAIN,    UINT64,                        rss_bytes,             7)
PROTOBUF_DECLARE(snapshot_process, SNAPSHOT_PROCESS);

#define SNAPSHOT_HISTOGRAM(X, M)                                                                   \
    X(M, PLAIN,    UINT64,                        count,                 1)                        \
    X(M, PLAIN,    UINT64,                        sum_ns,                2)                        \
    X(M, PLAIN,    UINT64,                        p50_ns,                3)                        \
    X(M, PLAIN,    UINT64,                        p99_ns,                4)                        \
    X(M, PLAIN,    UINT64,                        max_ns,                5)                        \
    X(M, PLAIN,    UINT64,                        zero_count,            6)                        \
    X(M, PLAIN,    SINT32,                        offset,                7)                        \
    X(M, REPEATED, UINT64,                        counts,                8)
PROTOBUF_DECLARE(snapshot_histogram, SNAPSHOT_HISTOGRAM);

#define SNAPSHOT_TALLY(X, M)                                                                       \
    X(M, PLAIN,    STRING,                        name,                  1)                        \
    X(M, PLAIN,    UINT64,                        count,                 2)
PROTOBUF_DECLARE(snapshot_tally, SNAPSHOT_TALLY);

#define SNAPSHOT_UTILIZATION(X, M)                                                                 \
    X(M, PLAIN,    UINT64,                        window_ms,             1)                        \
    X(M, PLAIN,    DOUBLE,                        since_start,           2)                        \
    X(M, PLAIN,    DOUBLE,                        last_minute,           3)                        \
    X(M, PLAIN,    DOUBLE,                        last_second,           4)
PROTOBUF_DECLARE(snapshot_utilization, SNAPSHOT_UTILIZATION);

#define SNAPSHOT_CYCLE(X, M)                                                                       \
    X(M, PLAIN,    UINT64,                        number,                1)                        \
    X(M, PLAIN,    STRING,                        kind,                  2)                        \
    X(M, PLAIN,    STRING,                        cause,                 3)                        \
    X(M, PLAIN,    UINT64,                        end_uptime_ns,         4)                        \
    X(M, PLAIN,    UINT64,                        duration_ns,           5)                        \
    X(M, PLAIN,    UINT64,                        pause_ns,              6)                        \
    X(M, PLAIN,    UINT64,                        cpu_ns,                7)                        \
    X(M, PLAIN,    UINT64,                        markers,               8)                        \
    X(M, PLAIN,    UINT64,                        allocated_bytes,       9)                        \
    X(M, PLAIN,    UINT64,                        live_bytes,           10)                        \
    X(M, PLAIN,    UINT64,                        heap_bytes,           11)                        \
    X(M, PLAIN,    UINT64,                        ceiling_bytes,        12)                        \
    X(M, PLAIN,    UINT64,                        budget_bytes,         13)                        \
    X(M, PLAIN,    UINT64,                        target_bytes,         14)                        \
    X(M, PLAIN,    STRING,                        rule,                 15)                        \
    X(M, PLAIN,    UINT64,                        held_bytes,           16)
PROTOBUF_DECLARE(snapshot_cycle, SNAPSHOT_CYCLE);

#define SNAPSHOT_COLLECTOR(X, M)                                                                   \
    X(M, PLAIN,    DOUBLE,                        cpu_share,             1)                        \
    X(M, REPEATED, MESSAGE(snapshot_tally),       cycles_by_kind,        2)                        \
    X(M, REPEATED, MESSAGE(snapshot_tally),       cycles_by_cause,       3)                        \
    X(M, REPEATED, MESSAGE(snapshot_tally),       cycles_by_rule,        4)                        \
    X(M, REQUIRED, MESSAGE(snapshot_histogram),   pauses,                5)                        \
    X(M, REQUIRED, MESSAGE(snapshot_histogram),   stops,                 6)                        \
    X(M, PLAIN,    UINT64,                        missed_pause_targets,  7)                        \
    X(M, PLAIN,    UINT64,                        ceiling_pauses,        8)                        \
    X(M, REPEATED, MESSAGE(snapshot_utilization), utilization,           9)                        \
    X(M, REPEATED, MESSAGE(snapshot_cycle),       recent_cycles,        10)
PROTOBUF_DECLARE(snapshot_collector, SNAPSHOT_COLLECTOR);

#define SNAPSHOT_WORKER(X, M)                                                                      \
    X(M, PLAIN,    STRING,                        state,                 1)                        \
    X(M, PLAIN,    UINT64,                        steps,                 2)                        \
    X(M, PLAIN,    UINT64,                        steals,                3)                        \
    X(M, PLAIN,    UINT64,                        sleeps,                4)                        \
    X(M, PLAIN,    UINT64,                        busy_ns,               5)                        \
    X(M, PLAIN,    UINT64,                        queue_length,          6)
PROTOBUF_DECLARE(snapshot_worker, SNAPSHOT_WORKER);

#define SNAPSHOT_SCHEDULER(X, M)                                                                   \
    X(M, REPEATED, MESSAGE(snapshot_worker),      workers,               1)                        \
    X(M, REQUIRED, MESSAGE(snapshot_histogram),   delays,                2)                        \
    X(M, PLAIN,    UINT64,                        actors_created,        3)                        \
    X(M, PLAIN,    UINT64,                        messages_delivered,    4)                        \
    X(M, PLAIN,    UINT64,                        mailbox_backlog,       5)                        \
    X(M, PLAIN,    UINT64,                        longest_mailbox,       6)                        \
    X(M, PLAIN,    STRING,                        longest_mailbox_class, 7)                        \
    X(M, PLAIN,    UINT64,                        timers_pending,        8)                        \
    X(M, PLAIN,    UINT64,                        timers_fired,          9)                        \
    X(M, PLAIN,    UINT64,                        unhandled_exceptions, 10)
PROTOBUF_DECLARE(snapshot_scheduler, SNAPSHOT_SCHEDULER);

#define SNAPSHOT(X, M)                                                                             \
    X(M, PLAIN,    STRING,                        schema,                1)                        \
    X(M, PLAIN,    UINT64,                        time_unix_ns,          2)                        \
    X(M, REQUIRED, MESSAGE(snapshot_process),     process,               3)                        \
    X(M, REQUIRED, MESSAGE(snapshot_gc_info),     gc,                    4)                        \
    X(M, REQUIRED, MESSAGE(snapshot_collector),   collector,             5)                        \
    X(M, REQUIRED, MESSAGE(snapshot_scheduler),   scheduler,             6)
PROTOBUF_DECLARE(snapshot, SNAPSHOT);
// clang-format on

// The index that OTLP gives to bucket 1 of a gc_histogram. Bucket 0 is its zero bucket.
#define SNAPSHOT_LOWEST_INDEX (GC_HISTOGRAM_LOWEST_LOG2 * GC_HISTOGRAM_PER_DOUBLING)

struct snapshot_gc_info *telemetry_gc_info_message(struct arena *arena, const struct gc_info *info);

struct snapshot_histogram *telemetry_histogram_message(struct arena *arena,
                                                       const struct gc_histogram *histogram);

// The way back. Buckets that a gc_histogram does not have are left out.
struct gc_histogram telemetry_histogram_of(const struct snapshot_histogram *message);

// Figures that follow from GcInfo. The ceiling is 0 if there is none.
uint64_t telemetry_used_bytes(const struct snapshot_gc_info *gc);
uint64_t telemetry_committed_bytes(const struct snapshot_gc_info *gc);
uint64_t telemetry_ceiling_bytes(const struct snapshot_gc_info *gc);

bool telemetry_is_same_run(const struct snapshot_process *one,
                           const struct snapshot_process *other);
