// Has a spare CPU fault in the fresh pages just ahead of allocation. That would otherwise be up to
// half of a growing program's time.
#pragma once

#include <stddef.h>

// Says that the heap is in use up to this offset. Under the allocator's lock.
void gc_prefault_beyond(size_t offset);

// Forgets the thread, in the child of a fork.
void gc_prefault_after_fork(void);
