// Hardware counters and peak memory on macOS, whose kernel always counts for each process.
#include <libproc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gc/clock.h"
#include "rts/perf_counters.h"

bool acton_read_counters(struct rts_perf_sample *sample) {
    struct rusage_info_v4 usage;
    // A virtual machine without counters reports 0 for both.
    if (proc_pid_rusage(getpid(), RUSAGE_INFO_V4, (rusage_info_t *)&usage) != 0 ||
        usage.ri_cycles == 0 || usage.ri_instructions == 0)
        return false;
    sample->cycles = usage.ri_cycles;
    sample->instructions = usage.ri_instructions;
    // The counters are never multiplexed, so all four times advance with the clock.
    sample->cycles_enabled = sample->cycles_running = gc_now_ns();
    sample->instructions_enabled = sample->instructions_running = sample->cycles_enabled;
    return true;
}

enum acton_counter_status acton_open_counters(void) {
    struct rts_perf_sample sample;
    return acton_read_counters(&sample) ? ACTON_COUNTERS_USER_AND_KERNEL
                                        : ACTON_COUNTERS_UNSUPPORTED;
}

const char *rts_perf_backend(void) {
    return "proc_pid_rusage";
}

bool rts_perf_peak_rss(uint64_t *bytes) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return false;
    *bytes = (uint64_t)usage.ru_maxrss; // In bytes on this system.
    return true;
}
