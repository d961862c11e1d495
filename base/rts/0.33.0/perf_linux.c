// Hardware counters and peak memory on Linux.
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gc/arithmetic.h"
#include "rts/perf_counters.h"

// Written by acton_open_counters(), before any other thread starts.
static int cycles_fd = -1, instructions_fd = -1;

// Returns a descriptor, or a negated error number.
static int open_counter(uint64_t event, int leader_fd, bool user_only) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_HARDWARE,
        .config = event,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_hv = true,
        .exclude_kernel = user_only,
        .inherit = true,
        .inherit_thread = true, // Excludes child processes. Needs Linux 5.13.
    };
    long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, leader_fd, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

// One group, so that the kernel schedules both counters together. Returns an error number, or 0.
static int open_counter_group(bool user_only) {
    int leader_fd = open_counter(PERF_COUNT_HW_CPU_CYCLES, -1, user_only);
    if (leader_fd < 0)
        return -leader_fd;
    int member_fd = open_counter(PERF_COUNT_HW_INSTRUCTIONS, leader_fd, user_only);
    if (member_fd < 0) {
        close(leader_fd);
        return -member_fd;
    }
    cycles_fd = leader_fd;
    instructions_fd = member_fd;
    return 0;
}

static bool is_permission_error(int error) {
    return error == EACCES || error == EPERM;
}

enum acton_counter_status acton_open_counters(void) {
    int error = open_counter_group(false);
    if (!error)
        return ACTON_COUNTERS_USER_AND_KERNEL;
    // With kernel.perf_event_paranoid at 2, an unprivileged process may count user mode only.
    if (is_permission_error(error))
        error = open_counter_group(true);
    if (!error)
        return ACTON_COUNTERS_USER_ONLY;
    return is_permission_error(error) ? ACTON_COUNTERS_DENIED : ACTON_COUNTERS_UNSUPPORTED;
}

// The layout that `read_format` selects.
struct counter_reading {
    uint64_t count, enabled_ns, running_ns;
};

static bool read_counter(int fd, struct counter_reading *reading) {
    return read(fd, reading, sizeof *reading) == (ssize_t)sizeof *reading &&
           reading->running_ns <= reading->enabled_ns;
}

bool acton_read_counters(struct rts_perf_sample *sample) {
    struct counter_reading cycles, instructions;
    if (!read_counter(cycles_fd, &cycles) || !read_counter(instructions_fd, &instructions))
        return false;
    sample->cycles = cycles.count;
    sample->cycles_enabled = cycles.enabled_ns;
    sample->cycles_running = cycles.running_ns;
    sample->instructions = instructions.count;
    sample->instructions_enabled = instructions.enabled_ns;
    sample->instructions_running = instructions.running_ns;
    return true;
}

const char *rts_perf_backend(void) {
    return "perf_event_open";
}

// Not from getrusage(), whose maximum includes the program that ran before exec().
bool rts_perf_peak_rss(uint64_t *bytes) {
    static const char key[] = "VmHWM:";
    FILE *file = fopen("/proc/self/status", "re");
    if (!file)
        return false;
    char line[128];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (found)
        *bytes = strtoull(line + strlen(key), NULL, 10) * GC_KIB;
    return found;
}
