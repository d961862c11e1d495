// The marks, in a table beside the heap. Each block has a slot for each of its granules. An object
// uses the slot of its first granule, or of its index (gc_mark_bit_per_object); a slot is a bit, or
// a byte (gc_use_mark_bits).
#pragma once

#include "gc/heap.h"

#define GC_MARKS_BYTES_PER_BLOCK (GC_BLOCK_GRANULES / (RTS_CFG_GC_USE_MARK_BITS ? 8 : 1))
#define GC_BLOCK_MARK_WORDS (GC_BLOCK_GRANULES / 64)

// Both change only under the allocator's lock, while no marker runs.
struct gc_mark_tables {
    uint64_t *live;    // From the last collection: what BDWGC and the sweep go by.
    uint64_t *marking; // What the markers set. The same table, except in a concurrent cycle.
};
extern struct gc_mark_tables gc_marks;

void gc_marks_init(void);

// Clears the blocks from `first` up to `end`.
void gc_marks_clear(uint64_t *marks, size_t first, size_t end);

// Clears a block in both tables, for its new objects.
void gc_marks_reset_block(size_t block);

void gc_marks_copy_block(uint64_t *to, const uint64_t *from, size_t block);

// Copies a block's marks as one bit a slot, whatever the layout. Returns how many are set.
unsigned gc_marks_read_block(const uint64_t *marks, size_t block,
                             uint64_t bits[GC_BLOCK_MARK_WORDS]);

bool gc_marks_any(const uint64_t *marks, size_t block);

static inline size_t gc_marks_slot(const struct gc_object *object) {
    return RTS_CFG_GC_MARK_BIT_PER_OBJECT
               ? object->offset / GC_BLOCK_BYTES * GC_BLOCK_GRANULES + object->index
               : object->offset / GC_GRANULE;
}

static inline bool gc_marks_test(const uint64_t *marks, size_t slot) {
    if (!RTS_CFG_GC_USE_MARK_BITS)
        return __atomic_load_n((const uint8_t *)marks + slot, __ATOMIC_RELAXED);
    return __atomic_load_n(&marks[slot / 64], __ATOMIC_RELAXED) >> slot % 64 & 1;
}

// Fetches, for writing, the mark of an object at about this offset in the heap.
static inline void gc_marks_prefetch(const uint64_t *marks, size_t offset) {
    size_t near = RTS_CFG_GC_MARK_BIT_PER_OBJECT ? offset & -GC_BLOCK_BYTES : offset;
    const char *mark = (const char *)marks + near / (GC_BLOCK_BYTES / GC_MARKS_BYTES_PER_BLOCK);
#ifdef __x86_64__
    __asm__("prefetchw %0" : : "m"(*mark)); // The compiler would weaken it for a generic CPU.
#else
    __builtin_prefetch(mark, 1);
#endif
}

#define GC_MARK_UNIT_SLOTS (RTS_CFG_GC_USE_MARK_BITS ? 64 : 1)

// Marks are written a unit at a time: a word of bits, or a single byte.
static inline uint64_t gc_marks_read_unit(const uint64_t *marks, size_t unit) {
    return RTS_CFG_GC_USE_MARK_BITS ? __atomic_load_n(&marks[unit], __ATOMIC_RELAXED)
                                    : gc_marks_test(marks, unit);
}

// Adds marks to a unit that was read as `before`, and returns those that another thread set first;
// `shared` says that one may. A byte takes a plain store all the same, and so reports none.
static inline uint64_t gc_marks_add_to_unit(uint64_t *marks, size_t unit, uint64_t before,
                                            uint64_t added, bool shared) {
    if (!RTS_CFG_GC_USE_MARK_BITS)
        __atomic_store_n((uint8_t *)marks + unit, 1, __ATOMIC_RELAXED);
    else if (!shared)
        __atomic_store_n(&marks[unit], before | added, __ATOMIC_RELAXED);
    else
        while (!__atomic_compare_exchange_n(&marks[unit], &before, before | added, true,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        }
    return before & added;
}

static inline void gc_marks_set(uint64_t *marks, size_t slot) {
    size_t unit = slot / GC_MARK_UNIT_SLOTS;
    gc_marks_add_to_unit(marks, unit, gc_marks_read_unit(marks, unit),
                         UINT64_C(1) << slot % GC_MARK_UNIT_SLOTS, true);
}
