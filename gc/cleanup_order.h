// The collector's side of cleanups: which are ready. Under the allocator's lock, unless noted.
#pragma once

#include "gc/marker.h"

// Whether any object has a cleanup to come.
bool gc_cleanup_any_registered(void);

// How many collections in a row have made no cleanup ready.
uint64_t gc_cleanup_fruitless_collections(void);

// Marks the objects whose cleanups are ready but have not run. The world must be stopped.
void gc_cleanup_push_roots(void);

// After marking, before any new registration: objects registered so far now have true marks.
void gc_cleanup_watch_new(void);

// Then finds the cleanups that are ready, and marks all that the others still need. It touches only
// unreachable objects, so it needs no lock as long as no sweep and no other collection starts.
void gc_cleanup_find_ready(struct gc_marker *marker);

// Then hands them to the program.
void gc_cleanup_publish(void);
