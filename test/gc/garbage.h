// Makes live data and garbage for the collector's tests.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "gc/arithmetic.h"
#include "gc/cycle_record.h"

// Starts the collector in the mode that has cycles of this kind, under GC_VERIFY; or skips the
// case.
void start_verified(enum gc_cycle_kind kind);

// A link in a chain; 64 bytes in the heap.
struct link {
    struct link *next;
    uint64_t values[6];
};

// A chain of about `bytes`, numbered so that chain_check() can tell whether it is intact.
struct link *chain_make(uint64_t bytes);
void chain_check(const struct link *chain, uint64_t bytes);

// Allocates `bytes` of small objects, fills them and drops them.
void garbage_make(uint64_t bytes);

// Allocates garbage until `count` more collections have ended.
void garbage_until_collections(uint64_t count);

// Overwrites the dead part of the stack, where old pointers would keep objects alive.
void stack_clear(void);

uint64_t resident_bytes(void);

// Calls gc_housekeep() as a program's main loop would, until `done` or for at most `seconds`.
void housekeep_until(int (*done)(void), unsigned seconds);
