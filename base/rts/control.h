// The controls and queries that each Acton version offers to programs, in terms of C types.
#pragma once

#include <stdint.h>

// Blocks the calling worker for at least `seconds`, without delaying collections. Returns at once
// unless `seconds` is positive.
void acton_sleep(double seconds);

// Undoes one GC_disable(). Does nothing if collection is enabled.
void acton_enable_gc(void);

// Starts the totals of acton_get_gc_times() and BDWGC's own. Only the first call has an effect.
void acton_start_gc_measurement(void);

struct acton_gc_times {
    uint64_t total_ms; // The sum of the other two.
    uint64_t mark_ms;
    uint64_t sweep_ms;
};

// Collection time since acton_start_gc_measurement(); all 0 before that call.
struct acton_gc_times acton_get_gc_times(void);

// Bytes allocated since the last collection.
uint64_t acton_get_bytes_since_gc(void);

struct acton_io_handle {
    uintptr_t address;
    const char *type_name;   // Static; libuv's name.
    uintptr_t actor_address; // The owner of an open TCP handle, otherwise 0.
};

// Calls `visit` for each handle of the calling worker's event loop.
typedef void acton_io_handle_visitor(struct acton_io_handle handle, void *context);
void acton_visit_io_handles(acton_io_handle_visitor *visit, void *context);
