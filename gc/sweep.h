// Sorts the blocks after marking: empty ones are freed, and those with room are listed by size.
// It goes in slices, as allocation needs blocks. All under the allocator's lock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void gc_sweep_begin(bool report_leaks);

// Gives up on the rest of the sweep and on the listed blocks, because the marks are about to go.
void gc_sweep_abandon(void);

// Sweeps some microseconds' worth; false if there was nothing left.
bool gc_sweep_slice(void);

void gc_sweep_finish(void);

// All the time spent in slices so far.
uint64_t gc_sweep_total_ns(void);
