// The controls and queries that each Acton version offers to programs.
#include "rts/control.h"

#include <errno.h>
#include <gc.h>
#include <stdatomic.h>
#include <uv.h>

#include "acton_rts.h"
#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/collector.h"

// Keeps a duration in nanoseconds within 64 bits.
#define MAX_SLEEP_SECONDS 1e9

static void *sleep_uninterrupted(void *duration) {
    while (nanosleep(duration, duration) != 0 && errno == EINTR)
        continue;
    return NULL;
}

void acton_sleep(double seconds) {
    if (seconds > 0) {
        double bounded_seconds = seconds < MAX_SLEEP_SECONDS ? seconds : MAX_SLEEP_SECONDS;
        uint64_t duration_ns = (uint64_t)(bounded_seconds * GC_SECOND) + 1;
        struct timespec duration = {.tv_sec = (time_t)(duration_ns / GC_SECOND),
                                    .tv_nsec = (long)(duration_ns % GC_SECOND)};
        gc_call_blocking(sleep_uninterrupted, &duration);
    }
}

// An unmatched GC_enable() would make BDWGC's count negative, which also disables collection. The
// mutex keeps two workers from undoing the same GC_disable().
void acton_enable_gc(void) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (GC_is_disabled())
        GC_enable();
    pthread_mutex_unlock(&mutex);
}

// Written once, by record_baseline(), which then sets `has_baseline`.
static struct gc_times baseline;
static atomic_bool has_baseline;

static void record_baseline(void) {
    GC_start_performance_measurement(); // Acton's testing module reads BDWGC's total.
    baseline = gc_get_times();
    atomic_store(&has_baseline, true);
}

void acton_start_gc_measurement(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, record_baseline);
}

struct acton_gc_times acton_get_gc_times(void) {
    if (!atomic_load(&has_baseline))
        return (struct acton_gc_times){0};
    struct gc_times now = gc_get_times();
    uint64_t total_ms = (now.total_ns - baseline.total_ns) / GC_MILLISECOND;
    uint64_t mark_ms = gc_min(total_ms, (now.mark_ns - baseline.mark_ns) / GC_MILLISECOND);
    return (struct acton_gc_times){total_ms, mark_ms, total_ms - mark_ms};
}

uint64_t acton_get_bytes_since_gc(void) {
    GC_word bytes = 0;
    GC_get_heap_usage_safe(NULL, NULL, NULL, &bytes, NULL);
    return bytes;
}

struct handle_walk {
    acton_io_handle_visitor *visit;
    void *context;
};

static void visit_handle(uv_handle_t *handle, void *argument) {
    const struct handle_walk *walk = argument;
    uv_handle_type type = uv_handle_get_type(handle);
    bool has_actor = type == UV_TCP && !uv_is_closing(handle);
    walk->visit((struct acton_io_handle){.address = (uintptr_t)handle,
                                         .type_name = uv_handle_type_name(type),
                                         .actor_address = has_actor ? (uintptr_t)handle->data : 0},
                walk->context);
}

void acton_visit_io_handles(acton_io_handle_visitor *visit, void *context) {
    uv_walk(rts_loop(), visit_handle, &(struct handle_walk){visit, context});
}
