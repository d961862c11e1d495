// Cleanups: finalizers that never run inside an allocation, put an owner before what it owns, and
// also run for objects that reach themselves.
#pragma once

#include <stddef.h>

// Has `cleanup(object, NULL)` called once, after `object` has become unreachable. Any thread.
void gc_cleanup_register(void *object, void (*cleanup)(void *object, void *unused));

// Sets the function that a collection calls when it has made cleanups or BDWGC finalizers ready.
// It runs under the allocator's lock on any thread, so it may only wake another.
void gc_cleanup_set_notifier(void (*notifier)(void));

// Runs what is ready, BDWGC's finalizers included, and returns how many. Any registered thread.
size_t gc_cleanup_run_ready(void);
