// The process's CPU time and hardware counters.
#include "rts/perf.h"

#include <sys/resource.h>

#include "gc/clock.h"
#include "rts/perf_counters.h"

// Written by rts_perf_init(), before any other thread starts.
static enum acton_counter_status counter_status = ACTON_COUNTERS_DISABLED;

void rts_perf_init(bool enabled) {
    if (enabled)
        counter_status = acton_open_counters();
}

static uint64_t convert_to_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * GC_SECOND + (uint64_t)time.tv_usec * GC_MICROSECOND;
}

void rts_perf_read(struct rts_perf_sample *sample) {
    *sample = (struct rts_perf_sample){0};
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0) {
        sample->cpu_available = true;
        sample->user_ns = convert_to_ns(usage.ru_utime);
        sample->system_ns = convert_to_ns(usage.ru_stime);
    }
    if (counter_status == ACTON_COUNTERS_USER_AND_KERNEL ||
        counter_status == ACTON_COUNTERS_USER_ONLY)
        sample->hardware_available = acton_read_counters(sample);
}

// Acton's test runner stores and compares the strings of these two.

const char *rts_perf_scope(void) {
    return counter_status == ACTON_COUNTERS_USER_ONLY ? "process:user" : "process:user+kernel";
}

const char *rts_perf_status(void) {
    static const char *const descriptions[] = {
        [ACTON_COUNTERS_DISABLED] = "not enabled at process start",
        [ACTON_COUNTERS_USER_AND_KERNEL] = "available",
        [ACTON_COUNTERS_USER_ONLY] = "available",
        [ACTON_COUNTERS_DENIED] = "permission denied",
        [ACTON_COUNTERS_UNSUPPORTED] = "not supported by this system",
    };
    return descriptions[counter_status];
}
