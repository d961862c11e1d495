// Minor collections. Marks stay set from one collection to the next, so a marked object is an old
// one, and only those on written pages can point at young ones. Under the allocator's lock.
#pragma once

#include "gc/cycle_record.h"

// Whether the next collection can be a minor one.
bool gc_generational_minor_will_do(void);

// Whether the next collection is expected to miss the pause target if it stops the world
// throughout.
bool gc_generational_would_miss_target(void);

// Called before a full or concurrent collection starts.
void gc_generational_forget_marks(void);

// While the world is stopped: before a minor collection marks, and after any has.
void gc_generational_push_written(void);
void gc_generational_after_marking(enum gc_cycle_kind kind);

// Once the pacer has made its plan.
void gc_generational_after_collection(const struct gc_cycle_record *cycle);
