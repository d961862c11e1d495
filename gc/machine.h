// What the machine and the container offer. `root` is put before /proc and /sys, so that tests can
// lay out a machine in a directory; programs pass "". Nothing here allocates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The physical memory in bytes, or 0 if unknown.
uint64_t gc_machine_physical_bytes(void);

// The smallest memory limit of this process's cgroup and its ancestors, 0 if there is none.
// Returns false, and leaves `limit_bytes` alone, if a file that exists could not be read.
bool gc_machine_cgroup_memory_limit(const char *root, uint64_t *limit_bytes);

// The lower of the affinity mask and the cgroup quota, rounded up; at least 1.
unsigned gc_machine_cpus(const char *root);

struct gc_processors {
    unsigned total;      // All that the machine has.
    unsigned efficiency; // How many of those are on efficiency cores.
};
struct gc_processors gc_machine_processors(const char *root);

// How many of the processors are worth marking on: all but the efficiency cores, and at least 40%.
unsigned gc_machine_marking_processors(struct gc_processors processors);
