// Fills a Snapshot from the collector, the scheduler and the system.
#include "telemetry/snapshot.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "acton_rts.h"
#include "acton_rts_config.h"
#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/history.h"
#include "rts/language.h"
#include "rts/stats.h"
#include "telemetry/text.h"

static const char *const kind_names[GC_CYCLE_KINDS] = {
    [GC_CYCLE_FULL] = "full", [GC_CYCLE_MINOR] = "minor", [GC_CYCLE_CONCURRENT] = "concurrent"};
static const char *const cause_names[GC_CYCLE_CAUSES] = {[GC_CAUSE_ALLOCATION] = "allocation",
                                                         [GC_CAUSE_REQUEST] = "request",
                                                         [GC_CAUSE_TIMER] = "timer"};
static const char *const rule_names[GC_BUDGET_RULES] = {[GC_BUDGET_PERCENT] = "percent",
                                                        [GC_BUDGET_MINIMUM] = "minimum",
                                                        [GC_BUDGET_CEILING] = "ceiling",
                                                        [GC_BUDGET_FLOOR] = "floor",
                                                        [GC_BUDGET_DIVISOR] = "divisor"};
static const char *const state_names[] = {[RTS_ABSENT] = "absent",
                                          [RTS_WORKING] = "working",
                                          [RTS_SEARCHING] = "searching",
                                          [RTS_SLEEPING] = "sleeping"};

// Written before any other thread starts.
static const char *program_path = "";
static uint64_t start_ns;
static uint64_t start_unix_ns;

// Runs before main(), so that collections during module initialization have a place in time.
__attribute__((constructor)) static void note_start(void) {
    start_ns = gc_now_ns();
    start_unix_ns = gc_clock_ns(CLOCK_REALTIME);
}

void telemetry_set_program(const char *program) {
    program_path = program;
}

const char *telemetry_program(void) {
    return program_path;
}

const char *telemetry_program_name(struct arena *arena) {
    const char *slash = strrchr(program_path, '/');
    return telemetry_utf8(arena, slash ? slash + 1 : program_path);
}

static struct snapshot_process *process_message(struct arena *arena) {
    size_t rss_bytes = 0;
    uv_resident_set_memory(&rss_bytes);
    return PROTOBUF_NEW(arena, snapshot_process, .name = telemetry_program_name(arena),
                        .pid = (uint64_t)getpid(), .runtime_version = RTS_CFG_VERSION,
                        .start_unix_ns = start_unix_ns, .uptime_ns = gc_now_ns() - start_ns,
                        .cpu_ns = gc_clock_ns(CLOCK_PROCESS_CPUTIME_ID), .rss_bytes = rss_bytes);
}

static struct snapshot_tally **tallies(struct arena *arena, const char *const *names,
                                       const uint64_t *counts, size_t count) {
    struct snapshot_tally **messages = TELEMETRY_NEW(arena, struct snapshot_tally *, count);
    for (size_t i = 0; i < count; i++)
        messages[i] = PROTOBUF_NEW(arena, snapshot_tally, .name = names[i], .count = counts[i]);
    return messages;
}

static struct snapshot_utilization *
utilization_message(struct arena *arena, const struct gc_history *history, enum gc_window window) {
    uint64_t now_ns = gc_now_ns();
    return PROTOBUF_NEW(
        arena, snapshot_utilization, .window_ms = gc_window_ns[window] / GC_MILLISECOND,
        .since_start = gc_history_utilization(history, window),
        .last_minute =
            gc_history_utilization_since(history, window, gc_excess(now_ns, 60 * GC_SECOND)),
        .last_second = gc_history_utilization_since(history, window, gc_excess(now_ns, GC_SECOND)));
}

static struct snapshot_cycle *cycle_message(struct arena *arena,
                                            const struct gc_cycle_record *cycle) {
    return PROTOBUF_NEW(arena, snapshot_cycle, .number = cycle->number,
                        .kind = kind_names[cycle->kind], .cause = cause_names[cycle->cause],
                        .end_uptime_ns = gc_excess(cycle->end_ns, start_ns),
                        .duration_ns = cycle->end_ns - cycle->start_ns, .pause_ns = cycle->pause_ns,
                        .cpu_ns = cycle->cpu_ns, .markers = cycle->markers,
                        .allocated_bytes = cycle->allocated_bytes, .live_bytes = cycle->live_bytes,
                        .heap_bytes = cycle->heap_bytes, .ceiling_bytes = cycle->ceiling_bytes,
                        .budget_bytes = cycle->budget_bytes, .target_bytes = cycle->target_bytes,
                        .rule = rule_names[cycle->rule], .held_bytes = cycle->held_bytes);
}

static struct snapshot_collector *
collector_message(struct arena *arena, const struct gc_history *history, uint64_t after_cycle) {
    struct snapshot_collector *collector = PROTOBUF_NEW(
        arena, snapshot_collector, .n_cycles_by_kind = GC_CYCLE_KINDS,
        .cycles_by_kind = tallies(arena, kind_names, history->cycles_by_kind, GC_CYCLE_KINDS),
        .n_cycles_by_cause = GC_CYCLE_CAUSES,
        .cycles_by_cause = tallies(arena, cause_names, history->cycles_by_cause, GC_CYCLE_CAUSES),
        .n_cycles_by_rule = GC_BUDGET_RULES,
        .cycles_by_rule = tallies(arena, rule_names, history->cycles_by_rule, GC_BUDGET_RULES),
        .pauses = telemetry_histogram_message(arena, &history->pauses),
        .stops = telemetry_histogram_message(arena, &history->stops),
        .missed_pause_targets = history->missed_pause_targets,
        .ceiling_pauses = history->ceiling_pauses,
        .utilization = TELEMETRY_NEW(arena, struct snapshot_utilization *, GC_WINDOWS),
        .recent_cycles = TELEMETRY_NEW(arena, struct snapshot_cycle *, GC_HISTORY_CYCLES));
    for (enum gc_window window = 0; window < GC_WINDOWS; window++)
        PROTOBUF_APPEND(collector, utilization, utilization_message(arena, history, window));
    for (uint64_t n = gc_excess(history->cycle_count, GC_HISTORY_CYCLES); n < history->cycle_count;
         n++) {
        const struct gc_cycle_record *cycle = &history->cycles[n % GC_HISTORY_CYCLES];
        if (cycle->number > after_cycle)
            PROTOBUF_APPEND(collector, recent_cycles, cycle_message(arena, cycle));
    }
    return collector;
}

static struct snapshot_worker *worker_message(struct arena *arena, int id) {
    struct rts_worker_stats stats = rts_get_worker_stats(id);
    return PROTOBUF_NEW(arena, snapshot_worker, .state = state_names[stats.activity],
                        .steps = stats.steps, .steals = stats.steals, .sleeps = stats.sleeps,
                        .busy_ns = stats.busy_ns,
                        .queue_length = stats.queued_actors + stats.queued_pinned_actors);
}

static const char *class_name(struct arena *arena, const char *name) {
    return name ? telemetry_utf8(arena, rts_spell_class(name).text) : "";
}

static struct snapshot_scheduler *scheduler_message(struct arena *arena) {
    struct rts_stats stats;
    rts_get_stats(&stats);
    int workers = rts_worker_count() + 1;
    struct snapshot_scheduler *scheduler = PROTOBUF_NEW(
        arena, snapshot_scheduler,
        .workers = TELEMETRY_NEW(arena, struct snapshot_worker *, workers),
        .delays = telemetry_histogram_message(arena, &stats.scheduling_delay),
        .actors_created = stats.actors_created, .messages_delivered = stats.messages_delivered,
        .mailbox_backlog = stats.mailbox_backlog, .longest_mailbox = stats.longest_mailbox,
        .longest_mailbox_class = class_name(arena, stats.longest_mailbox_class),
        .timers_pending = stats.timers_pending, .timers_fired = stats.timers_fired,
        .unhandled_exceptions = stats.unhandled_exceptions);
    for (int id = 0; id < workers; id++)
        PROTOBUF_APPEND(scheduler, workers, worker_message(arena, id));
    return scheduler;
}

struct snapshot_gc_info *telemetry_gc_info(struct arena *arena) {
    struct gc_info info = gc_get_info();
    return telemetry_gc_info_message(arena, &info);
}

struct snapshot *telemetry_snapshot(struct arena *arena, uint64_t after_cycle) {
    struct gc_history *history = TELEMETRY_NEW(arena, struct gc_history, 1);
    struct gc_info info = gc_get_info_and_history(history);
    struct snapshot *snapshot = PROTOBUF_NEW(
        arena, snapshot, .schema = SNAPSHOT_SCHEMA, .time_unix_ns = gc_clock_ns(CLOCK_REALTIME),
        .process = process_message(arena), .gc = telemetry_gc_info_message(arena, &info),
        .collector = collector_message(arena, history, after_cycle),
        .scheduler = scheduler_message(arena));
    uint64_t cpu_ns = snapshot->process->cpu_ns;
    snapshot->collector->cpu_share =
        info.gc_cpu_ns < cpu_ns ? (double)info.gc_cpu_ns / (double)cpu_ns : 1;
    return snapshot;
}
