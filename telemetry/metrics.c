// The one table of metrics. Names follow OpenTelemetry's conventions, and the Prometheus names
// derive from them; the tests check the manual, the dashboard and the alerts against it.
#include "telemetry/metrics.h"

#include <inttypes.h>

#define LOWEST_BOUND_LOG2 (-20)

struct builder {
    struct arena *arena;
    const struct metric **tail;
    struct metric *latest;
};

// Starts a metric with room for so many points.
static void begin(struct builder *b, size_t points, enum metric_kind kind, const char *name,
                  const char *unit, const char *help) {
    b->latest = TELEMETRY_NEW(b->arena, struct metric, 1);
    *b->latest = (struct metric){.kind = kind, .name = name, .unit = unit, .help = help};
    b->latest->points = TELEMETRY_NEW(b->arena, struct metric_point, points);
    *b->tail = b->latest;
    b->tail = &b->latest->next;
}

static void add_point(struct builder *b, struct metric_point point) {
    b->latest->points[b->latest->point_count++] = point;
}

static void add_labelled(struct builder *b, const char *key, const char *label, double value) {
    struct attribute *attribute = TELEMETRY_NEW(b->arena, struct attribute, 1);
    *attribute = (struct attribute){key, label};
    add_point(b,
              (struct metric_point){.attributes = attribute, .attribute_count = 1, .value = value});
}

static void number(struct builder *b, enum metric_kind kind, const char *name, const char *unit,
                   double value, const char *help) {
    begin(b, 1, kind, name, unit, help);
    add_point(b, (struct metric_point){.value = value});
}

static void whole(struct builder *b, enum metric_kind kind, const char *name, const char *unit,
                  uint64_t value, const char *help) {
    number(b, kind, name, unit, (double)value, help);
}

static double seconds(uint64_t ns) {
    return (double)ns / 1e9;
}

static void durations(struct builder *b, const char *name,
                      const struct snapshot_histogram *histogram, const char *help) {
    begin(b, 1, METRIC_HISTOGRAM, name, "s", help);
    add_point(b, (struct metric_point){.histogram = histogram});
}

static void cycles(struct builder *b, const char *name, const char *key,
                   struct snapshot_tally *const *tallies, size_t count, const char *help) {
    begin(b, count, METRIC_COUNTER, name, "{cycle}", help);
    for (size_t i = 0; i < count; i++)
        add_labelled(b, key, tallies[i]->name, (double)tallies[i]->count);
}

static void add_process(struct builder *b, const struct snapshot *snapshot) {
    const struct snapshot_process *process = snapshot->process;
    const struct attribute about[] = {{"program", process->name},
                                      {"version", process->runtime_version},
                                      {"gc_mode", snapshot->gc->mode},
                                      {"gc_backend", snapshot->gc->backend}};
    begin(b, 1, METRIC_GAUGE, "acton.runtime.info", "", "The program and its runtime; always 1");
    add_point(b, (struct metric_point){.attributes = telemetry_copy(b->arena, about, sizeof about),
                                       .attribute_count = sizeof about / sizeof *about,
                                       .value = 1});
    number(b, METRIC_GAUGE, "process.uptime", "s", seconds(process->uptime_ns),
           "Time since the runtime started");
    number(b, METRIC_COUNTER, "process.cpu.time", "s", seconds(process->cpu_ns),
           "CPU time of all threads, user and system");
    whole(b, METRIC_AMOUNT, "process.memory.usage", "By", process->rss_bytes, "Resident memory");
}

static void add_memory(struct builder *b, const struct snapshot_gc_info *gc) {
    whole(b, METRIC_AMOUNT, "acton.memory.used", "By", telemetry_used_bytes(gc),
          "Heap blocks that hold objects, live or not");
    whole(b, METRIC_AMOUNT, "acton.memory.committed", "By", telemetry_committed_bytes(gc),
          "The heap, less what was returned to the system");
    whole(b, METRIC_AMOUNT, "acton.memory.released", "By", gc->unmapped_bytes,
          "The part of the heap that was returned to the system");
    whole(b, METRIC_AMOUNT, "acton.memory.limit", "By", gc->memory_limit,
          "The memory to stay within; 0 if unknown");
    whole(b, METRIC_COUNTER, "acton.memory.allocated", "By", gc->allocated_bytes,
          "Allocation in the collected heap");
    whole(b, METRIC_AMOUNT, "acton.gc.heap.live", "By", gc->live_bytes,
          "Survivors of the last collection, and the roots");
    whole(b, METRIC_AMOUNT, "acton.gc.heap.goal", "By", gc->heap_target,
          "The heap size that the pacer aims for");
    whole(b, METRIC_AMOUNT, "acton.gc.heap.ceiling", "By", telemetry_ceiling_bytes(gc),
          "The heap's share of the memory limit; 0 if there is none");
    number(b, METRIC_GAUGE, "acton.gc.alloc_budget", "1", (double)gc->alloc_budget_percent / 100,
           "Allocation allowed between collections, relative to live data");
}

static void add_collector(struct builder *b, const struct snapshot *snapshot) {
    const struct snapshot_collector *collector = snapshot->collector;
    cycles(b, "acton.gc.cycles", "kind", collector->cycles_by_kind, collector->n_cycles_by_kind,
           "Collections, by kind");
    cycles(b, "acton.gc.triggers", "cause", collector->cycles_by_cause,
           collector->n_cycles_by_cause, "Collections, by what started them");
    cycles(b, "acton.gc.pacer.decisions", "rule", collector->cycles_by_rule,
           collector->n_cycles_by_rule, "Collections, by the rule that set the next budget");
    number(b, METRIC_COUNTER, "acton.gc.cpu.time", "s", seconds(snapshot->gc->gc_cpu_ns),
           "CPU time spent collecting, on all threads");
    whole(b, METRIC_AMOUNT, "acton.gc.markers", "{thread}", snapshot->gc->markers,
          "Threads available for marking");
    durations(b, "acton.gc.pause.duration", collector->pauses, "Pauses of the whole program");
    durations(b, "acton.gc.stop.duration", collector->stops,
              "The part of each pause spent waiting for threads to stop");
    whole(b, METRIC_COUNTER, "acton.gc.missed_pause_targets", "{pause}",
          collector->missed_pause_targets, "Pauses longer than the pause target");
    whole(b, METRIC_COUNTER, "acton.gc.ceiling_pauses", "{pause}", collector->ceiling_pauses,
          "Long pauses taken because the heap reached its ceiling");
    begin(b, collector->n_utilization, METRIC_GAUGE, "acton.gc.mutator.utilization", "1",
          "The least share of any window that pauses left to the program, in the last minute");
    for (size_t i = 0; i < collector->n_utilization; i++) {
        const struct snapshot_utilization *utilization = collector->utilization[i];
        add_labelled(b, "window",
                     telemetry_format(b->arena, "%" PRIu64 "ms", utilization->window_ms),
                     utilization->last_minute);
    }
}

static void per_worker(struct builder *b, const struct snapshot_scheduler *scheduler,
                       enum metric_kind kind, const char *name, const char *unit, size_t offset,
                       const char *help) {
    begin(b, scheduler->n_workers, kind, name, unit, help);
    for (size_t i = 0; i < scheduler->n_workers; i++) {
        uint64_t value = *(const uint64_t *)((const char *)scheduler->workers[i] + offset);
        add_labelled(b, "worker", telemetry_format(b->arena, "%zu", i),
                     unit[0] == 's' ? seconds(value) : (double)value);
    }
}

#define WORKER(member) offsetof(struct snapshot_worker, member)

static void add_scheduler(struct builder *b, const struct snapshot_scheduler *scheduler) {
    per_worker(b, scheduler, METRIC_COUNTER, "acton.worker.steps", "{step}", WORKER(steps),
               "Steps of actors run");
    per_worker(b, scheduler, METRIC_COUNTER, "acton.worker.steals", "{actor}", WORKER(steals),
               "Actors taken from other workers");
    per_worker(b, scheduler, METRIC_COUNTER, "acton.worker.sleeps", "{sleep}", WORKER(sleeps),
               "Times that the worker went to sleep");
    per_worker(b, scheduler, METRIC_COUNTER, "acton.worker.busy.time", "s", WORKER(busy_ns),
               "Time spent working, not searching or asleep");
    per_worker(b, scheduler, METRIC_AMOUNT, "acton.worker.queue.length", "{actor}",
               WORKER(queue_length), "Actors waiting to run");
    durations(b, "acton.schedule.duration", scheduler->delays,
              "Time from becoming ready until running, for a sample of actors");
    whole(b, METRIC_COUNTER, "acton.actors.created", "{actor}", scheduler->actors_created,
          "Actors created");
    whole(b, METRIC_COUNTER, "acton.messages.delivered", "{message}", scheduler->messages_delivered,
          "Messages put in mailboxes");
    whole(b, METRIC_AMOUNT, "acton.mailbox.backlog", "{message}", scheduler->mailbox_backlog,
          "Messages delivered and not yet finished");
    whole(b, METRIC_GAUGE, "acton.mailbox.longest", "{message}", scheduler->longest_mailbox,
          "Messages in the longest mailbox; 0 if all are short");
    whole(b, METRIC_AMOUNT, "acton.timers.pending", "{timer}", scheduler->timers_pending,
          "Timers waiting to fire");
    whole(b, METRIC_COUNTER, "acton.timers.fired", "{timer}", scheduler->timers_fired,
          "Timers fired");
    whole(b, METRIC_COUNTER, "acton.exceptions.unhandled", "{exception}",
          scheduler->unhandled_exceptions, "Messages that failed with nobody waiting for them");
}

const struct metric *telemetry_metrics(struct arena *arena, const struct snapshot *snapshot) {
    const struct metric *first = NULL;
    struct builder builder = {.arena = arena, .tail = &first};
    add_process(&builder, snapshot);
    add_memory(&builder, snapshot->gc);
    add_collector(&builder, snapshot);
    add_scheduler(&builder, snapshot->scheduler);
    return first;
}

struct metric_buckets *telemetry_coarse_buckets(struct arena *arena,
                                                const struct snapshot_histogram *histogram) {
    struct gc_histogram fine = telemetry_histogram_of(histogram);
    struct metric_buckets *coarse = TELEMETRY_NEW(arena, struct metric_buckets, 1);
    unsigned bucket = 0;
    for (unsigned i = 0; i < METRIC_BOUNDS; i++) {
        unsigned last =
            (i + LOWEST_BOUND_LOG2 - GC_HISTOGRAM_LOWEST_LOG2) * GC_HISTOGRAM_PER_DOUBLING;
        coarse->bounds[i] = gc_histogram_bound_seconds(last);
        while (bucket <= last)
            coarse->counts[i] += fine.buckets[bucket++];
    }
    while (bucket < GC_HISTOGRAM_BUCKETS)
        coarse->counts[METRIC_BOUNDS] += fine.buckets[bucket++];
    return coarse;
}
