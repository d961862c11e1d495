// Linux: physical memory, and which processors are efficiency cores.
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "gc/machine.h"
#include "gc/machine_file.h"

struct processor_set {
    uint64_t words[GC_MACHINE_MAX_PROCESSORS / 64];
    unsigned count;
};

static bool set_holds(const struct processor_set *set, unsigned long processor) {
    return (set->words[processor / 64] >> processor % 64 & 1) != 0;
}

static void set_add(struct processor_set *set, unsigned long processor) {
    if (processor < GC_MACHINE_MAX_PROCESSORS && !set_holds(set, processor)) {
        set->words[processor / 64] |= (uint64_t)1 << processor % 64;
        set->count++;
    }
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

// /proc/stat opens with a "cpu" line of totals and a "cpuN" line for each online processor.
static struct processor_set read_online(const char *root) {
    struct processor_set online = {0};
    struct gc_machine_file file;
    gc_machine_file_open(&file, "%s/proc/stat", root);
    char line[16];
    while (gc_machine_file_next(&file, '\n', line, sizeof line))
        if (strncmp(line, "cpu", 3) == 0 && is_digit(line[3]))
            set_add(&online, strtoul(line + 3, NULL, 10));
    gc_machine_file_close(&file);
    return online;
}

// Reads a list such as "0-3,8".
static struct processor_set read_intel_cores(const char *root, const char *kind) {
    struct processor_set set = {0};
    struct gc_machine_file file;
    gc_machine_file_open(&file, "%s/sys/devices/%s/cpus", root, kind);
    char range[32];
    while (gc_machine_file_next(&file, ',', range, sizeof range) && is_digit(range[0])) {
        char *end = NULL;
        unsigned long first = strtoul(range, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;
        for (unsigned long i = first; i <= last && i < GC_MACHINE_MAX_PROCESSORS; i++)
            set_add(&set, i);
    }
    gc_machine_file_close(&file);
    return set;
}

static unsigned count_outside(const struct processor_set *online,
                              const struct processor_set *performance) {
    unsigned count = 0;
    for (unsigned i = 0; i < GC_MACHINE_MAX_PROCESSORS; i++)
        count += set_holds(online, i) && !set_holds(performance, i);
    return count;
}

// Counts the cores of the lowest capacity, if that is under three quarters of the highest.
static unsigned count_low_capacity(const char *root, const struct processor_set *online) {
    uint64_t lowest = UINT_MAX;
    uint64_t highest = 0;
    unsigned count = 0;
    for (unsigned i = 0; i < GC_MACHINE_MAX_PROCESSORS; i++) {
        if (!set_holds(online, i))
            continue;
        struct gc_machine_file file;
        gc_machine_file_open(&file, "%s/sys/devices/system/cpu/cpu%u/cpu_capacity", root, i);
        uint64_t capacity = 0;
        bool known = gc_machine_file_number(&file, &capacity);
        gc_machine_file_close(&file);
        if (!known)
            return 0;
        if (capacity < lowest) {
            lowest = capacity;
            count = 0;
        }
        count += capacity == lowest;
        if (capacity > highest)
            highest = capacity;
    }
    return lowest * 4 < highest * 3 ? count : 0;
}

struct gc_processors gc_machine_processors(const char *root) {
    struct processor_set online = read_online(root);
    if (online.count == 0) { // No /proc, as in a bare chroot.
        long total = sysconf(_SC_NPROCESSORS_ONLN);
        return (struct gc_processors){.total = total > 0 ? (unsigned)total : 1};
    }
    struct processor_set performance = read_intel_cores(root, "cpu_core");
    bool intel_hybrid = performance.count > 0 && read_intel_cores(root, "cpu_atom").count > 0;
    return (struct gc_processors){
        .total = online.count,
        .efficiency =
            intel_hybrid ? count_outside(&online, &performance) : count_low_capacity(root, &online),
    };
}

uint64_t gc_machine_physical_bytes(void) {
    struct sysinfo system;
    return sysinfo(&system) == 0 ? (uint64_t)system.totalram * system.mem_unit : 0;
}
