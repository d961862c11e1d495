// The memory that the program may use: the least of the machine's, its cgroup's and its own limit.
#include "gc/memory_limit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "gc/machine.h"
#include "gc/settings.h"

struct gc_memory_limit gc_memory_limit;

const char *gc_system_root(void) {
    // Read once, during start-up, because getenv() races with setenv().
    static const char *root;
    if (root == NULL) {
        const char *variable = getenv("GC_SYSTEM_ROOT");
        root = variable != NULL ? variable : "";
    }
    return root;
}

static void lower_limit(struct gc_memory_limit *limit, uint64_t bytes, const char *source) {
    if (bytes != 0 && (limit->bytes == 0 || bytes < limit->bytes))
        *limit = (struct gc_memory_limit){bytes, source};
}

struct gc_memory_limit gc_memory_limit_read(void) {
    static _Atomic uint64_t last_cgroup_bytes;
    uint64_t cgroup_bytes = last_cgroup_bytes;
    if (gc_machine_cgroup_memory_limit(gc_system_root(), &cgroup_bytes))
        last_cgroup_bytes = cgroup_bytes;

    struct gc_memory_limit limit = {0, "nowhere"};
    lower_limit(&limit, gc_machine_physical_bytes(), "physical memory");
    lower_limit(&limit, cgroup_bytes, "the cgroup");
    lower_limit(&limit, gc_settings.memory_limit, "the explicit limit");
    return limit;
}

uint64_t gc_address_space_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                                : 0;
}
