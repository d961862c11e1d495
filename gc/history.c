// Keeps the collector's history, and minimum mutator utilization as the pauses come.
//
// Sliding a window right while its end is in a pause, or left while it is not, never lowers the
// paused time within it. So the worst window ends where a pause ends, and it is enough to look
// back from the end of each pause.
#include "gc/history.h"

#include "gc/clock.h"

const uint32_t gc_window_ns[GC_WINDOWS] = {1000000, 10000000, 100000000};

static const struct gc_pause_mark *mark_of(const struct gc_history *history, uint64_t pause) {
    return &history->marks[pause % GC_HISTORY_PAUSES];
}

// The paused time within the window that ends with the latest pause.
static uint32_t latest_window_paused_ns(struct gc_history *history, enum gc_window window) {
    uint64_t latest = history->pause_count;
    const struct gc_pause_mark *end = mark_of(history, latest);
    uint64_t length_ns = gc_window_ns[window];
    uint64_t start_ns = end->end_ns > length_ns ? end->end_ns - length_ns : 0;

    uint64_t before = history->last_before_window[window];
    if (latest - before >= GC_HISTORY_PAUSES)
        before = latest - GC_HISTORY_PAUSES + 1;
    while (before + 1 < latest && mark_of(history, before + 1)->end_ns <= start_ns)
        before++;
    history->last_before_window[window] = before;

    const struct gc_pause_mark *outside = mark_of(history, before);
    if (outside->end_ns > start_ns) {
        // The marks no longer reach back that far: let the part that they cover stand for all.
        uint64_t covered_ns = end->end_ns - outside->end_ns;
        uint64_t paused_ns = end->paused_ns - outside->paused_ns;
        return covered_ns > 0 ? (uint32_t)(paused_ns * length_ns / covered_ns) : 0;
    }

    // The window may open in the middle of its first pause.
    const struct gc_pause_mark *first = mark_of(history, before + 1);
    uint64_t first_ns = first->paused_ns - outside->paused_ns;
    if (first_ns > first->end_ns - start_ns)
        first_ns = first->end_ns - start_ns;
    return (uint32_t)(first_ns + end->paused_ns - first->paused_ns);
}

static void raise_to(uint32_t *worst, uint32_t value) {
    if (value > *worst)
        *worst = value;
}

static void update_worst_windows(struct gc_history *history, uint64_t end_ns) {
    history->marks[++history->pause_count % GC_HISTORY_PAUSES] =
        (struct gc_pause_mark){.end_ns = end_ns, .paused_ns = history->pauses.sum_ns};

    uint32_t second = (uint32_t)(end_ns / GC_SECOND);
    struct gc_worst_windows *recent = &history->seconds[second % GC_HISTORY_SECONDS];
    if (recent->second != second)
        *recent = (struct gc_worst_windows){.second = second};

    for (enum gc_window window = 0; window < GC_WINDOWS; window++) {
        uint32_t paused_ns = latest_window_paused_ns(history, window);
        raise_to(&history->worst_paused_ns[window], paused_ns);
        raise_to(&recent->paused_ns[window], paused_ns);
    }
}

void gc_history_add_pause(struct gc_history *history, uint64_t start_ns, uint64_t stopped_ns,
                          uint64_t end_ns) {
    gc_histogram_add(&history->pauses, end_ns - start_ns);
    gc_histogram_add(&history->stops, stopped_ns - start_ns);
    history->pause_p50_ns = gc_histogram_percentile_ns(&history->pauses, 50);
    history->pause_p99_ns = gc_histogram_percentile_ns(&history->pauses, 99);
    history->pause_max_ns = history->pauses.max_ns;
    update_worst_windows(history, end_ns);
}

void gc_history_add_cycle(struct gc_history *history, const struct gc_cycle_record *cycle) {
    history->cycles[history->cycle_count++ % GC_HISTORY_CYCLES] = *cycle;
    history->cycles_by_kind[cycle->kind]++;
    history->cycles_by_cause[cycle->cause]++;
    history->cycles_by_rule[cycle->rule]++;
}

static double utilization(uint32_t paused_ns, enum gc_window window) {
    return 1 - (double)paused_ns / gc_window_ns[window];
}

double gc_history_utilization(const struct gc_history *history, enum gc_window window) {
    return utilization(history->worst_paused_ns[window], window);
}

double gc_history_utilization_since(const struct gc_history *history, enum gc_window window,
                                    uint64_t since_ns) {
    uint32_t paused_ns = 0;
    for (unsigned slot = 0; slot < GC_HISTORY_SECONDS; slot++)
        if (history->seconds[slot].second >= since_ns / GC_SECOND)
            raise_to(&paused_ns, history->seconds[slot].paused_ns[window]);
    return utilization(paused_ns, window);
}
