// Gives the roots to the main marker. All under the allocator's lock.
#pragma once

#include "gc/marker.h"

// Pushes static data, thread stacks, uncollectable objects and objects that await their cleanup.
// The world must be stopped. With `scan_now`, memory outside the heap is scanned at once, because
// the program may run and free it before the pool is drained.
void gc_roots_push(ptr_t cold_frame, bool scan_now);

// Clears the marks of all but uncollectable objects, whose marks say that they are allocated.
void gc_roots_clear_other_marks(void);

// The size of the uncollectable objects at the last push.
struct gc_marked_bytes gc_roots_uncollectable_bytes(void);

// The size of the static data at the last push.
uint64_t gc_roots_static_bytes(void);
