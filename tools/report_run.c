// Keeps a few numbers of each snapshot and the whole of the last, so that long files fit in memory.
#include "tools/report_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "tools/fail.h"
#include "tools/units.h"

// Snapshots further apart than this leave gaps between their `last_second`s.
#define LONGEST_DENSE_PERIOD_NS (1500 * GC_MILLISECOND)

static void add(struct run *run, enum series_name name, uint64_t uptime_ns, double value) {
    struct series *series = &run->series[name];
    if (series->count == series->room) {
        series->room = series->room * 2 + 64;
        struct sample *grown = realloc(series->samples, series->room * sizeof *grown);
        if (!grown)
            fail("out of memory");
        series->samples = grown;
    }
    series->samples[series->count++] =
        (struct sample){(double)uptime_ns / GC_SECOND, isfinite(value) ? fmax(value, 0) : 0};
}

static void add_changes(struct run *run, const struct snapshot *before,
                        const struct snapshot *now) {
    uint64_t uptime_ns = now->process->uptime_ns;
    double elapsed_ns = (double)gc_excess(uptime_ns, before->process->uptime_ns);
    double cpu_ns = (double)gc_excess(now->process->cpu_ns, before->process->cpu_ns);
    double gc_ns = (double)gc_excess(now->gc->gc_cpu_ns, before->gc->gc_cpu_ns);
    double busy_ns = mean_busy_ns(now->scheduler) - mean_busy_ns(before->scheduler);
    double bytes = (double)gc_excess(now->gc->allocated_bytes, before->gc->allocated_bytes);
    add(run, SERIES_ALLOCATION_RATE, uptime_ns, ratio(bytes * 1e9, elapsed_ns));
    add(run, SERIES_GC_SHARE, uptime_ns, fmin(ratio(gc_ns, cpu_ns), 1));
    add(run, SERIES_WORKERS_BUSY, uptime_ns, fmin(ratio(busy_ns, elapsed_ns), 1));
}

static void add_snapshot(struct run *run, const struct snapshot *snapshot) {
    uint64_t uptime_ns = snapshot->process->uptime_ns;
    add(run, SERIES_RSS, uptime_ns, (double)snapshot->process->rss_bytes);
    add(run, SERIES_COMMITTED, uptime_ns, (double)telemetry_committed_bytes(snapshot->gc));
    add(run, SERIES_TARGET, uptime_ns, (double)snapshot->gc->heap_target);
    add(run, SERIES_BACKLOG, uptime_ns, (double)snapshot->scheduler->mailbox_backlog);
    if (run->last)
        add_changes(run, run->last, snapshot);

    const struct snapshot_collector *collector = snapshot->collector;
    bool dense = !run->last || uptime_ns - run->last->process->uptime_ns <= LONGEST_DENSE_PERIOD_NS;
    for (size_t i = 0; i < collector->n_utilization && i < 3; i++) {
        const struct snapshot_utilization *window = collector->utilization[i];
        add(run, SERIES_UTILIZATION_1_MS + i, uptime_ns,
            fmin(dense ? window->last_second : window->last_minute, 1));
    }
    for (size_t i = 0; i < collector->n_recent_cycles; i++) {
        const struct snapshot_cycle *cycle = collector->recent_cycles[i];
        add(run, SERIES_LIVE, cycle->end_uptime_ns, (double)cycle->live_bytes);
        add(run, SERIES_PAUSE, cycle->end_uptime_ns, (double)cycle->pause_ns);
    }
    run->snapshots++;
    run->last = snapshot;
}

enum recording_status run_load(struct run *run, struct recording *recording, size_t number) {
    struct snapshot_process current = {0};
    size_t runs = 0;
    struct arena arena = {0};
    struct snapshot *snapshot = NULL;
    enum recording_status status;
    while ((status = telemetry_recording_read(recording, &arena, &snapshot)) == RECORDING_RECORD) {
        if (runs == 0 || !telemetry_is_same_run(&current, snapshot->process))
            runs++;
        current = *snapshot->process;
        if (number == 0 || number == runs) {
            if (run->number != runs)
                run_free(run);
            run->number = runs;
            add_snapshot(run, snapshot);
            struct arena older = run->arena;
            run->arena = arena;
            arena = older;
        }
        telemetry_arena_free(&arena);
    }
    telemetry_arena_free(&arena);
    run->runs_in_file = runs;
    return status;
}

void run_free(struct run *run) {
    for (int name = 0; name < SERIES_NAMES; name++)
        free(run->series[name].samples);
    telemetry_arena_free(&run->arena);
    *run = (struct run){0};
}

double series_peak(const struct series *series) {
    double peak = 0;
    for (size_t i = 0; i < series->count; i++)
        peak = fmax(peak, series->samples[i].value);
    return peak;
}

uint64_t tally_of(struct snapshot_tally *const *tallies, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(tallies[i]->name, name) == 0)
            return tallies[i]->count;
    return 0;
}

double mean_busy_ns(const struct snapshot_scheduler *scheduler) {
    size_t first = scheduler->n_workers > 1 ? 1 : 0;
    double sum_ns = 0;
    for (size_t i = first; i < scheduler->n_workers; i++)
        sum_ns += (double)scheduler->workers[i]->busy_ns;
    return ratio(sum_ns, (double)(scheduler->n_workers - first));
}
