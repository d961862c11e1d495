// The memory that the program may use: the least of the machine's, its cgroup's and its own limit.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gc_memory_limit {
    uint64_t bytes; // 0 if none is known.
    const char *source;
};

// Written by gc/sizing.c, under the allocator's lock.
extern struct gc_memory_limit gc_memory_limit;

// Reads the limit afresh; a cgroup file that cannot be read keeps its last value. Any thread.
struct gc_memory_limit gc_memory_limit_read(void);

// What `ulimit -v` allows, or 0 for no limit.
uint64_t gc_address_space_limit(void);

// What is put before /proc and /sys: GC_SYSTEM_ROOT, or nothing.
const char *gc_system_root(void);
