// macOS: memory and processors from sysctl. It has no cgroups and no affinity masks.
#include <stdio.h>
#include <string.h>
#include <sys/sysctl.h>

#include "gc/machine.h"

// Returns 0 for a name that this system lacks.
static unsigned read_count(const char *name) {
    unsigned count = 0;
    size_t size = sizeof count;
    return sysctlbyname(name, &count, &size, NULL, 0) == 0 ? count : 0;
}

static unsigned count_if_efficiency(unsigned level) {
    char name[48];
    char kind[32] = "";
    size_t size = sizeof kind - 1;
    (void)snprintf(name, sizeof name, "hw.perflevel%u.name", level);
    if (sysctlbyname(name, kind, &size, NULL, 0) != 0 || strcmp(kind, "Efficiency") != 0)
        return 0;
    (void)snprintf(name, sizeof name, "hw.perflevel%u.logicalcpu", level);
    return read_count(name);
}

uint64_t gc_machine_physical_bytes(void) {
    uint64_t bytes = 0;
    size_t size = sizeof bytes;
    return sysctlbyname("hw.memsize", &bytes, &size, NULL, 0) == 0 ? bytes : 0;
}

bool gc_machine_cgroup_memory_limit(const char *root, uint64_t *limit_bytes) {
    (void)root;
    *limit_bytes = 0;
    return true;
}

unsigned gc_machine_cpus(const char *root) {
    (void)root;
    unsigned cpus = read_count("hw.logicalcpu");
    return cpus > 0 ? cpus : 1;
}

struct gc_processors gc_machine_processors(const char *root) {
    struct gc_processors processors = {.total = gc_machine_cpus(root)};
    unsigned levels = read_count("hw.nperflevels");
    for (unsigned level = 0; level < levels; level++)
        processors.efficiency += count_if_efficiency(level);
    return processors;
}
