// Lays out the figures of two snapshots in 80 columns.
#include "tools/top_view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "telemetry/text.h"
#include "tools/describe.h"
#include "tools/units.h"

#define BAR_CELLS 20
#define FIXED_ROWS 15 // All but the rows of workers and of cycles.
#define FEWEST_CYCLES 3
#define MOST_CYCLES 10

#define BOLD "1"
#define CYAN "36"
#define GREEN "32"
#define HEADING "30;46"

struct screen {
    FILE *out;
    struct arena arena;
    bool styled;
    const struct snapshot *now;
    const struct snapshot *before;
};

// How much a counter of the snapshots has grown, and that per second.
#define GROWTH(counter) (double)gc_excess(s->now->counter, s->before ? s->before->counter : 0)
#define RATE(counter) ratio(GROWTH(counter) * 1e9, GROWTH(process->uptime_ns))

static void put(struct screen *s, const char *style, const char *text) {
    if (s->styled)
        fprintf(s->out, "\033[%sm%s\033[m", style, text);
    else
        fputs(text, s->out);
}

static void label(struct screen *s, const char *text) {
    put(s, CYAN, telemetry_format(&s->arena, "%-12s", text));
}

static const char *printable(struct screen *s, const char *text) {
    return telemetry_printable(&s->arena, text);
}

// Pads on the left to `width` characters, which printf() would count in bytes.
static void cell(struct screen *s, int width, struct figure figure) {
    fprintf(s->out, "%*s", width + (strstr(figure.text, "µ") != NULL), figure.text);
}

static void write_memory(struct screen *s) {
    const struct snapshot_process *process = s->now->process;
    const struct snapshot_gc_info *gc = s->now->gc;
    put(s, BOLD, printable(s, process->name));
    fprintf(s->out, "  pid %" PRIu64 ", up %s, %s\n\n", process->pid,
            as_duration(process->uptime_ns).text, describe_mode(&s->arena, gc));
    label(s, "CPU");
    fprintf(s->out, "%s, of which %s collecting\n", as_percent(RATE(process->cpu_ns) / 1e9).text,
            as_percent(fmin(ratio(GROWTH(gc->gc_cpu_ns), GROWTH(process->cpu_ns)), 1)).text);
    label(s, "Memory");
    fprintf(s->out, "%s resident, limit %s, heap ceiling %s\n", as_bytes(process->rss_bytes).text,
            as_bytes(gc->memory_limit).text, as_bytes(telemetry_ceiling_bytes(gc)).text);
    label(s, "Heap");
    fprintf(s->out, "%s live, %s used, %s in all, target %s\n", as_bytes(gc->live_bytes).text,
            as_bytes(telemetry_used_bytes(gc)).text, as_bytes(telemetry_committed_bytes(gc)).text,
            as_bytes(gc->heap_target).text);
    label(s, "Allocation");
    fprintf(s->out, "%s/s, %s collections/s\n", as_bytes(RATE(gc->allocated_bytes)).text,
            as_count(RATE(gc->collections)).text);
}

static void write_latency(struct screen *s) {
    const struct snapshot_collector *collector = s->now->collector;
    label(s, "Pauses");
    fprintf(s->out, "%s\n", describe_durations(&s->arena, collector->pauses));
    label(s, "Program ran");
    for (size_t i = 0; i < collector->n_utilization; i++)
        fprintf(s->out, "%s of %" PRIu64 " ms, ",
                as_percent(collector->utilization[i]->last_minute).text,
                collector->utilization[i]->window_ms);
    fputs("at worst this minute\n", s->out);
    label(s, "Wait to run");
    fprintf(s->out, "%s\n", describe_durations(&s->arena, s->now->scheduler->delays));
}

static void write_actors(struct screen *s) {
    const struct snapshot_scheduler *scheduler = s->now->scheduler;
    label(s, "Messages");
    fprintf(s->out, "%s/s, %s waiting", as_count(RATE(scheduler->messages_delivered)).text,
            as_count(scheduler->mailbox_backlog).text);
    if (scheduler->longest_mailbox > 0)
        fprintf(s->out, ", %s for one %s", as_count(scheduler->longest_mailbox).text,
                printable(s, scheduler->longest_mailbox_class));
    fputc('\n', s->out);
    label(s, "Actors");
    fprintf(s->out, "%s new/s, %s timers pending, %s unhandled exceptions\n\n",
            as_count(RATE(scheduler->actors_created)).text,
            as_count(scheduler->timers_pending).text,
            as_count(scheduler->unhandled_exceptions).text);
}

static void write_worker(struct screen *s, size_t id) {
    const struct snapshot_worker *worker = s->now->scheduler->workers[id];
    double busy = fmin(RATE(scheduler->workers[id]->busy_ns) / 1e9, 1);
    fprintf(s->out, "%6zu  %-10s", id, printable(s, worker->state));
    for (int i = 0; i < BAR_CELLS; i++)
        put(s, GREEN, i < lround(busy * BAR_CELLS) ? "■" : "·");
    cell(s, 7, as_percent(busy));
    cell(s, 9, as_count(RATE(scheduler->workers[id]->steps)));
    cell(s, 10, as_count(RATE(scheduler->workers[id]->steals)));
    cell(s, 10, as_count(RATE(scheduler->workers[id]->sleeps)));
    cell(s, 6, as_count(worker->queue_length));
    fputc('\n', s->out);
}

static void write_workers(struct screen *s, size_t rows) {
    size_t count = s->now->scheduler->n_workers;
    size_t shown = count <= rows ? count : rows - 1;
    put(s, HEADING,
        "WORKER  STATE                            BUSY  STEPS/S  STEALS/S  SLEEPS/S QUEUE");
    fputc('\n', s->out);
    for (size_t id = 0; id < shown; id++)
        write_worker(s, id);
    if (shown < count)
        fprintf(s->out, "        and %zu more\n", count - shown);
}

static void write_cycles(struct screen *s, size_t rows) {
    const struct snapshot_collector *collector = s->now->collector;
    fputc('\n', s->out);
    put(s, HEADING,
        " CYCLE  KIND        CAUSE          PAUSE      LIVE    BUDGET    TARGET  RULE    ");
    fputc('\n', s->out);
    for (size_t age = 0; age < rows && age < collector->n_recent_cycles; age++) {
        const struct snapshot_cycle *cycle =
            collector->recent_cycles[collector->n_recent_cycles - 1 - age];
        fprintf(s->out, "%6" PRIu64 "  %-12s%-11s", cycle->number, printable(s, cycle->kind),
                printable(s, cycle->cause));
        cell(s, 9, as_duration(cycle->pause_ns));
        cell(s, 10, as_bytes(cycle->live_bytes));
        cell(s, 10, as_bytes(cycle->budget_bytes));
        cell(s, 10, as_bytes(cycle->target_bytes));
        fprintf(s->out, "  %s\n", printable(s, cycle->rule));
    }
}

void view_write(FILE *out, const struct view *view) {
    struct screen screen = {.out = out, .styled = view->styled, .now = view->now};
    size_t workers = view->now->scheduler->n_workers;
    if (view->before && telemetry_is_same_run(view->before->process, view->now->process) &&
        view->before->scheduler->n_workers == workers)
        screen.before = view->before;

    size_t spare = gc_excess(view->rows, FIXED_ROWS);
    size_t worker_rows = gc_max(gc_min(workers, gc_excess(spare, FEWEST_CYCLES)), 1);
    write_memory(&screen);
    write_latency(&screen);
    write_actors(&screen);
    write_workers(&screen, worker_rows);
    write_cycles(&screen, gc_min(gc_excess(spare, worker_rows), MOST_CYCLES));
    telemetry_arena_free(&screen.arena);
}
