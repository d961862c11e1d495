// The heap: one reserved address range, and a flat table that says what each block of it holds.
// BDWGC allocates and frees the blocks; the table mirrors its headers for the marker's sake.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gc/alloc.h"

#define GC_CACHE_LINE_BYTES 64
#define GC_BLOCK_BYTES ((size_t)RTS_CFG_GC_BLOCK_SIZE)
#define GC_BLOCK_GRANULES (GC_BLOCK_BYTES / GC_GRANULE)

enum {
    GC_BLOCK_USED = 1,
    GC_BLOCK_TAIL = 2,      // A later block of a large object.
    GC_BLOCK_POINTERS = 4,  // Its objects may hold pointers:
    GC_BLOCK_DESCRIBED = 8, // where their kind's descriptor says, not anywhere;
    GC_BLOCK_CLASSES = 16,  // and that is their class's. Each first word is valid, also if free.
};

// BDWGC's number for the kind of gc_alloc_rescanned().
#define GC_RESCANNED_KIND (GC_CLASS_KIND + 1)

static inline int gc_get_bdwgc_kind(enum gc_kind kind) {
    return kind == GC_KIND_CLASS ? GC_CLASS_KIND : (int)kind;
}

struct gc_block {
    _Alignas(8) union {
        uint32_t reciprocal; // Of small objects: 2^32 / their size, rounded up.
        uint32_t blocks;     // Of a large object: its length, or in a tail the way to its start.
    };
    uint16_t granules; // The size of small objects; 0 otherwise.
    uint8_t kind;
    uint8_t flags;
};

struct gc_heap {
    // Fixed at start-up.
    char *base;
    size_t reserved_bytes;
    _Atomic struct gc_block *table; // Written by a block's holder, else under the allocator's lock.
    uint64_t *root_blocks;          // A bit for each block whose objects are roots; same lock.

    _Atomic size_t blocks; // The extent in use. Written under the allocator's lock.
};
extern struct gc_heap gc_heap;

struct gc_object {
    size_t offset; // From the heap's base.
    size_t bytes;
    size_t index; // Within its block.
    struct gc_block block;
};

void gc_heap_init(void);

// Address space for a table with `bytes_per_block` for each block; it grows with the heap.
void *gc_heap_reserve_table(size_t bytes_per_block);

// Lets the heap grow by `bytes` with no further system call. False if the system refuses.
bool gc_heap_commit_ahead(size_t bytes);

// The bytes that the allocator may use, free or not: the heap without its released pages.
uint64_t gc_heap_mapped_bytes(void);

// Asks for huge pages or withdraws the request, as the heap's size and the mode suggest.
void gc_heap_review_huge_pages(void);

// By the thread that holds an empty block of GC_KIND_CLASS, before it allocates there. Until then
// the block may hold anything where a class belongs, so it is scanned conservatively.
void gc_heap_prepare_class_block(size_t index);

// The first block from `block` on whose objects are roots, or SIZE_MAX.
size_t gc_heap_next_root_block(size_t block);

static inline struct gc_block gc_heap_block(size_t block) {
    return atomic_load_explicit(&gc_heap.table[block], memory_order_relaxed);
}

static inline char *gc_heap_address(size_t block) {
    return gc_heap.base + block * GC_BLOCK_BYTES;
}

static inline size_t gc_heap_block_of(const void *address) {
    return (size_t)((const char *)address - gc_heap.base) / GC_BLOCK_BYTES;
}

// Into the second-level cache, which allows more misses at a time than the first.
static inline void gc_heap_prefetch(const void *address) {
    __builtin_prefetch(address, 0, 2);
}

static inline bool gc_block_is_head(struct gc_block block) {
    return (block.flags & (GC_BLOCK_USED | GC_BLOCK_TAIL)) == GC_BLOCK_USED;
}

// The size of the objects that start in a block.
static inline size_t gc_block_object_bytes(struct gc_block block) {
    return block.granules != 0 ? (size_t)block.granules * GC_GRANULE
                               : block.blocks * GC_BLOCK_BYTES;
}

// Finds the object, allocated or not, that holds the byte at an offset below `reserved_bytes`.
static inline __attribute__((always_inline)) bool
gc_heap_find(const _Atomic struct gc_block *table, size_t offset, struct gc_object *object) {
    size_t number = offset / GC_BLOCK_BYTES;
    struct gc_block block = atomic_load_explicit(&table[number], memory_order_relaxed);
    if (__builtin_expect(block.granules != 0, 1)) {
        size_t bytes = (size_t)block.granules * GC_GRANULE;
        size_t index = offset % GC_BLOCK_BYTES * block.reciprocal >> 32;
        size_t start = index * bytes;
        *object = (struct gc_object){number * GC_BLOCK_BYTES + start, bytes, index, block};
        return start + bytes <= GC_BLOCK_BYTES;
    }
    if (block.flags & GC_BLOCK_TAIL) {
        number -= block.blocks;
        block = atomic_load_explicit(&table[number], memory_order_relaxed);
    }
    *object = (struct gc_object){number * GC_BLOCK_BYTES, block.blocks * GC_BLOCK_BYTES, 0, block};
    // A concurrent marker can see the tail of an object whose head is already something else.
    return gc_block_is_head(block) && block.granules == 0;
}
