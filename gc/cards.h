// The collector's side of the write barrier. These do nothing while the barrier is inactive.
#pragma once

#include <stddef.h>

// Dirties every card of the object that `address` points into, if any.
void gc_cards_dirty_object(const void *address);

// Does so for each word in a range of a thread's stack. The world must be stopped.
void gc_cards_dirty_referenced(const char *start, size_t bytes);
