// One marker: a private stack of work, and the loop that scans it. gc/mark_pool.h runs several.
// An entry of work is BDWGC's `mse`, an address and a descriptor, so its mark procedures work.
#pragma once

#include "gc/bdwgc.h"
#include "gc/heap.h"

// A slice may start with this many entries on the stack, and still cannot overflow it.
#define GC_MARKER_SLICE_DEPTH 4096
#define GC_MARKER_STACK_ENTRIES (3 * GC_MARKER_SLICE_DEPTH)

// The descriptor of GC_CLASS_KIND: BDWGC's way to say "the second word of the class".
#define GC_CLASS_DESCRIPTOR (-(sizeof(word) + GC_INDIR_PER_OBJ_BIAS) | GC_DS_PER_OBJECT)

// The descriptor that an object's class holds; see gc/class_layout.h.
__attribute__((no_sanitize("address", "thread"))) static inline word
gc_read_class_descriptor(const char *object) {
    const word *type = __atomic_load_n((const word *const *)object, __ATOMIC_RELAXED);
    // On one of BDWGC's free lists, the first word is a link.
    bool has_class = type != NULL && (word)type - (word)gc_heap.base >= gc_heap.reserved_bytes;
    return has_class ? type[1] : GC_DS_BITMAP;
}

struct gc_marked_bytes {
    uint64_t scanned; // In objects that may hold pointers.
    uint64_t atomic;
};

// Belongs to one thread at a time.
struct gc_marker {
    size_t depth;
    struct gc_marked_bytes marked; // Since the pool last took them.
    mse stack[GC_MARKER_STACK_ENTRIES];
};

// Outside the heap and the roots, so that its stale entries keep nothing alive.
struct gc_marker *gc_marker_create(void);
void gc_marker_destroy(struct gc_marker *marker);

// The marker of whichever thread holds the allocator's lock.
extern struct gc_marker *gc_main_marker;

// Scans some microseconds' worth. `shared` says that other threads may be setting marks.
void gc_marker_slice(struct gc_marker *marker, bool shared);

// Marks what a range points at, and leaves those objects for later.
void gc_marker_scan_now(struct gc_marker *marker, const char *start, size_t bytes);

// Adds an entry, to the pool if the stack is full.
void gc_marker_push(struct gc_marker *marker, const char *start, word descriptor);

// Adds the objects from `start` to `end` of one block, or the part that lies within `from` to `to`.
void gc_marker_push_objects(struct gc_marker *marker, char *start, char *end, struct gc_block block,
                            const char *from, const char *to);

// Starts a collection's count of pointers to free blocks.
void gc_marker_reset_false_pointers(void);
