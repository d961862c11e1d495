// Which of the three modes is in effect, and the write tracking behind the last two.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "gc/tracking.h"

enum gc_mode { GC_MODE_ORDINARY, GC_MODE_GENERATIONAL, GC_MODE_INCREMENTAL };

// Both are written under the allocator's lock.
extern _Atomic enum gc_mode gc_mode;
extern const struct gc_tracker *gc_tracker; // NULL in ordinary mode.

// Applies GC_ENABLE_INCREMENTAL.
void gc_mode_init(void);

// Returns to ordinary mode, in the child of a fork: the kernel tracks the parent's writes only.
void gc_mode_after_fork(void);

const char *gc_mode_name(void);

// 0 if no pause target is in effect; there are then no concurrent cycles. Any thread.
uint64_t gc_mode_pause_target_ns(void);

// The names of the trackers in this build, ending with NULL.
const char *const *gc_mode_supported_trackers(void);
