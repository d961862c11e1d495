// Gives free blocks back to the system, and takes them into use again. Under the allocator's lock.
#pragma once

#include <stdint.h>

// Releases one run of at most `bytes`, and returns its size: 0 if no block is free.
uint64_t gc_release_run(uint64_t bytes);

// Takes back about `bytes`, if there is a run of at least `contiguous_bytes` among them.
// Returns how much.
uint64_t gc_release_undo(uint64_t bytes, uint64_t contiguous_bytes);
