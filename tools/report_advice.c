// Tuning advice. Each piece gives the figure that calls for it, and the setting to change.
#include "tools/report_advice.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "telemetry/text.h"
#include "tools/units.h"

// Where advice starts. These are judgements of what is worth an operator's time, not measurements.
#define COSTLY_GC_SHARE 0.15
#define COSTLY_GC_NS 100e6
#define LONG_PAUSE_NS 10e6
#define SLOW_STOP_NS 2e6
#define LEAK_FACTOR 1.25
#define LEAK_BYTES 8e6
#define LONG_BACKLOG 10000
#define SATURATED_SHARE 0.9
#define LONG_DELAY_NS 10e6

#define ADVISE(...)                                                                                \
    (summary->advice[summary->advice_count++] =                                                    \
         telemetry_printable(arena, telemetry_format(arena, __VA_ARGS__)))

static uint64_t by_rule(const struct snapshot_collector *collector, const char *rule) {
    return tally_of(collector->cycles_by_rule, collector->n_cycles_by_rule, rule);
}

// The limit at which the peak of live data would get its whole budget: near the ceiling, the pacer
// hands out half of the distance to it.
static double comfortable_limit(const struct run *run) {
    const struct snapshot_gc_info *gc = run->last->gc;
    double ceiling =
        series_peak(&run->series[SERIES_LIVE]) * (1 + 2 * (gc->alloc_budget_percent / 100.0));
    return ratio(ceiling * 100, gc->heap_ceiling_percent);
}

static void on_memory(struct summary *summary, struct arena *arena, const struct run *run) {
    const struct snapshot *last = run->last;
    uint64_t starved = by_rule(last->collector, "floor");
    if (starved > 0)
        ADVISE("Memory was short in %" PRIu64 " collections: live data reached %s, with the "
               "ceiling at %s. Keep less alive, or raise the limit (the container's, or "
               "GC_MEMORY_LIMIT); from %s it would not bind at all.",
               starved, as_bytes(series_peak(&run->series[SERIES_LIVE])).text,
               as_bytes(telemetry_ceiling_bytes(last->gc)).text,
               as_bytes(comfortable_limit(run)).text);
}

static void on_cpu(struct summary *summary, struct arena *arena, const struct run *run) {
    const struct snapshot_gc_info *gc = run->last->gc;
    const struct snapshot_collector *collector = run->last->collector;
    if (!(collector->cpu_share >= COSTLY_GC_SHARE) || gc->gc_cpu_ns < COSTLY_GC_NS)
        return;
    const char *cost = telemetry_format(arena, "Collecting took %s of the CPU time",
                                        as_percent(collector->cpu_share).text);
    uint64_t half = gc->collections / 2;
    double live = series_peak(&run->series[SERIES_LIVE]);
    if (tally_of(collector->cycles_by_cause, collector->n_cycles_by_cause, "request") > half)
        ADVISE("%s, and the program asked for most collections itself. Call acton.rts.gc less.",
               cost);
    else if (by_rule(collector, "ceiling") + by_rule(collector, "floor") > half)
        ADVISE("%s, as the memory limit cut most budgets. A limit of %s would leave them whole.",
               cost, as_bytes(comfortable_limit(run)).text);
    else if (by_rule(collector, "minimum") > half)
        ADVISE("%s on a small heap, collected after every %s. GC_MIN_BYTES_ALLOCD=%.0fM would make "
               "that a quarter as often, for so much memory.",
               cost, as_bytes(ratio(gc->allocated_bytes, gc->collections)).text,
               ceil(ratio(gc->allocated_bytes, gc->collections) * 4 / 0x1p20));
    else if (gc->alloc_budget_percent == 0)
        ADVISE("%s, paced by the free space divisor. Try GC_ALLOC_BUDGET_PERCENT=250.", cost);
    else
        ADVISE("%s. GC_ALLOC_BUDGET_PERCENT=%" PRIu64
               " would collect half as often, with a heap of "
               "up to %s.",
               cost, gc->alloc_budget_percent * 2,
               as_bytes(live * (1 + 2 * (gc->alloc_budget_percent / 100.0))).text);
}

static void on_pauses(struct summary *summary, struct arena *arena, const struct snapshot *last) {
    const struct snapshot_collector *collector = last->collector;
    if (collector->stops->p99_ns >= SLOW_STOP_NS &&
        collector->stops->p99_ns >= collector->pauses->p99_ns / 2)
        ADVISE("Threads took up to %s to stop (p99), much of a pause. They are waiting for a CPU: "
               "give the program more, or lower --rts-wthreads.",
               as_duration(collector->stops->p99_ns).text);
    else if (!last->gc->has_pause_target_ms && collector->pauses->p99_ns >= LONG_PAUSE_NS)
        ADVISE("Pauses reach %s (p99). If latency matters more than throughput, run with %s.",
               as_duration(collector->pauses->p99_ns).text,
               strcmp(last->gc->mode, "generational") == 0 ? "GC_PAUSE_TIME_TARGET=1"
                                                           : "GC_ENABLE_INCREMENTAL=1");
    if (collector->missed_pause_targets > collector->pauses->count / 100)
        ADVISE("%" PRIu64 " of %" PRIu64 " pauses missed the target. Leave a CPU free for the "
               "collector, or raise GC_PAUSE_TIME_TARGET.",
               collector->missed_pause_targets, collector->pauses->count);
    if (collector->ceiling_pauses > 0)
        ADVISE("The heap reached its ceiling during %" PRIu64 " collections, which then had to "
               "finish in one long pause. Raise the memory limit.",
               collector->ceiling_pauses);
}

struct growth {
    double earlier; // The highest value in the first half of the run; 0 if there is none.
    double later;   // The lowest in its last quarter; 0 if there is none.
};

static struct growth growth_of(const struct run *run, enum series_name name) {
    double seconds = run->last->process->uptime_ns / 1e9;
    double earlier = 0;
    double later = INFINITY;
    for (size_t i = 0; i < run->series[name].count; i++) {
        struct sample sample = run->series[name].samples[i];
        if (sample.seconds <= seconds / 2)
            earlier = fmax(earlier, sample.value);
        else if (sample.seconds >= seconds * 3 / 4)
            later = fmin(later, sample.value);
    }
    return (struct growth){earlier, isinf(later) ? 0 : later};
}

static void on_growth(struct summary *summary, struct arena *arena, const struct run *run) {
    const struct snapshot_scheduler *scheduler = run->last->scheduler;
    struct growth live = growth_of(run, SERIES_LIVE);
    if (live.later > live.earlier * LEAK_FACTOR + LEAK_BYTES)
        ADVISE("Live data was still growing: from at most %s in the first half of the run to %s at "
               "its end. If it should have settled, acton.telemetry.census_growth shows which "
               "classes grow.",
               as_bytes(live.earlier).text, as_bytes(run->last->gc->live_bytes).text);
    if (growth_of(run, SERIES_BACKLOG).later >= LONG_BACKLOG)
        ADVISE("The run ended with %s messages waiting%s%s. Mailboxes have no bound: have the "
               "senders await, or spread the work over more actors.",
               as_count(scheduler->mailbox_backlog).text,
               *scheduler->longest_mailbox_class ? ", most of all for " : "",
               scheduler->longest_mailbox_class);
}

static void on_scheduler(struct summary *summary, struct arena *arena,
                         const struct snapshot *last) {
    const struct snapshot_scheduler *scheduler = last->scheduler;
    double busy = ratio(mean_busy_ns(scheduler), last->process->uptime_ns);
    if (busy >= SATURATED_SHARE && scheduler->delays->p99_ns >= LONG_DELAY_NS)
        ADVISE("The workers were busy %s of the time, and actors waited up to %s to run (p99). Add "
               "CPUs, or if steps block on files or sleep, raise --rts-wthreads.",
               as_percent(busy).text, as_duration(scheduler->delays->p99_ns).text);
    if (scheduler->unhandled_exceptions > 0)
        ADVISE("Messages that failed with an unhandled exception: %" PRIu64 ". Each is on stderr.",
               scheduler->unhandled_exceptions);
}

void advise(struct summary *summary, struct arena *arena, const struct run *run) {
    on_memory(summary, arena, run);
    on_cpu(summary, arena, run);
    on_pauses(summary, arena, run->last);
    on_growth(summary, arena, run);
    on_scheduler(summary, arena, run->last);
    if (summary->advice_count == 0)
        ADVISE("Nothing in these figures calls for tuning.");
}
