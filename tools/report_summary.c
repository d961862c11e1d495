// Puts the figures of a run into rows.
#include "tools/report_summary.h"

#include <inttypes.h>

#include "gc/clock.h"
#include "telemetry/text.h"
#include "tools/describe.h"
#include "tools/report_advice.h"
#include "tools/units.h"

#define ROW(label, ...)                                                                            \
    (summary->rows[summary->row_count++] = (struct summary_row){                                   \
         label, telemetry_printable(arena, telemetry_format(arena, __VA_ARGS__))})

// "3 full, 9 minor", without those that never happened.
static const char *describe_tallies(struct arena *arena, struct snapshot_tally *const *tallies,
                                    size_t count) {
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    for (size_t i = 0; i < count; i++)
        if (tallies[i]->count > 0)
            fprintf(out, "%s%" PRIu64 " %s", ftell(out) > 0 ? ", " : "", tallies[i]->count,
                    tallies[i]->name);
    struct bytes text = telemetry_writer_close(&writer, arena);
    return text.size > 0 ? text.data : "none";
}

static const char *describe_utilization(struct arena *arena,
                                        const struct snapshot_collector *collector) {
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    for (size_t i = 0; i < collector->n_utilization; i++)
        fprintf(out, "%s%s of %" PRIu64 " ms", i > 0 ? ", " : "at worst ",
                as_percent(collector->utilization[i]->since_start).text,
                collector->utilization[i]->window_ms);
    return telemetry_writer_close(&writer, arena).data;
}

static void add_memory(struct summary *summary, struct arena *arena, const struct run *run) {
    const struct snapshot_gc_info *gc = run->last->gc;
    ROW("Collector", "%s, %" PRIu64 " markers, budget %" PRIu64 "%% of live data",
        describe_mode(arena, gc), gc->markers, gc->alloc_budget_percent);
    if (gc->memory_limit > 0)
        ROW("Memory limit", "%s, with the heap's ceiling at %" PRIu64 "%%",
            as_bytes(gc->memory_limit).text, gc->heap_ceiling_percent);
    ROW("Peak memory", "%s resident, %s heap, %s live",
        as_bytes(series_peak(&run->series[SERIES_RSS])).text,
        as_bytes(series_peak(&run->series[SERIES_COMMITTED])).text,
        as_bytes(series_peak(&run->series[SERIES_LIVE])).text);
    ROW("Allocated", "%s, at %s/s", as_bytes(gc->allocated_bytes).text,
        as_bytes(ratio(gc->allocated_bytes * 1e9, run->last->process->uptime_ns)).text);
}

static void add_collector(struct summary *summary, struct arena *arena,
                          const struct snapshot *last) {
    const struct snapshot_collector *collector = last->collector;
    ROW("Collections", "%s",
        describe_tallies(arena, collector->cycles_by_kind, collector->n_cycles_by_kind));
    ROW("Started by", "%s",
        describe_tallies(arena, collector->cycles_by_cause, collector->n_cycles_by_cause));
    ROW("Budget set by", "%s",
        describe_tallies(arena, collector->cycles_by_rule, collector->n_cycles_by_rule));
    ROW("CPU time", "%s, of which %s collecting", as_duration(last->process->cpu_ns).text,
        as_percent(collector->cpu_share).text);
    ROW("Pauses", "%s", describe_durations(arena, collector->pauses));
    ROW("Time to stop", "%s", describe_durations(arena, collector->stops));
    ROW("Program ran", "%s", describe_utilization(arena, collector));
}

static void add_scheduler(struct summary *summary, struct arena *arena, const struct run *run) {
    const struct snapshot_scheduler *scheduler = run->last->scheduler;
    double steps = 0;
    for (size_t i = 0; i < scheduler->n_workers; i++)
        steps += (double)scheduler->workers[i]->steps;
    ROW("Workers", "%zu, busy %s of the time, %s steps",
        scheduler->n_workers - (scheduler->n_workers > 1),
        as_percent(ratio(mean_busy_ns(scheduler), run->last->process->uptime_ns)).text,
        as_count(steps).text);
    ROW("Messages", "%s to %s actors, %s from timers, backlog up to %s",
        as_count(scheduler->messages_delivered).text, as_count(scheduler->actors_created).text,
        as_count(scheduler->timers_fired).text,
        as_count(series_peak(&run->series[SERIES_BACKLOG])).text);
    ROW("Wait to run", "%s", describe_durations(arena, scheduler->delays));
}

struct summary summarize(struct arena *arena, const struct run *run) {
    const struct snapshot_process *process = run->last->process;
    char started[32] = "";
    struct tm utc = {0};
    gmtime_r(&(time_t){(time_t)(process->start_unix_ns / GC_SECOND)}, &utc);
    strftime(started, sizeof started, "%Y-%m-%d %H:%M:%S UTC", &utc);
    struct summary summary = {
        .title = telemetry_format(arena, "%s (pid %" PRIu64 "): %s from %s, %zu snapshots",
                                  telemetry_printable(arena, process->name), process->pid,
                                  as_duration(process->uptime_ns).text, started, run->snapshots)};
    add_memory(&summary, arena, run);
    add_collector(&summary, arena, run->last);
    add_scheduler(&summary, arena, run);
    advise(&summary, arena, run);
    return summary;
}
