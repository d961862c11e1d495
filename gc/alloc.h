// Allocation in the collected heap. The usual case is inline: bump a pointer in this thread's run
// of free objects of that size. Only the gc_try_ functions return NULL; the others end the program
// when memory runs out. See gc_set_out_of_memory().
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "acton_rts_config.h"

#define GC_GRANULE 16
#define GC_END_PADDING (RTS_CFG_GC_NO_END_PADDING ? 0 : 1)
#define GC_LOCAL_GRANULES (RTS_CFG_GC_THREAD_LOCAL_SIZE_LIMIT / GC_GRANULE)

// The kinds of object that a thread allocates without a lock.
enum gc_kind { GC_KIND_ATOMIC, GC_KIND_SCANNED, GC_KIND_CLASS, GC_LOCAL_KINDS };

// BDWGC's number for GC_KIND_CLASS. The other two have the same numbers there as here.
#define GC_CLASS_KIND 4

// Adjacent free objects of one size. It holds no pointer, because a copy left in a register would
// keep the next free object alive, and with it whatever that pointed at in its last life.
struct gc_run {
    uintptr_t negated_bytes; // Minus the bytes that are left.
    uintptr_t negated_end;   // Minus the address at which they end.
};

// Written by the owning thread only. Indexed by kind, and by size in granules less one.
extern _Thread_local struct gc_run gc_runs[GC_LOCAL_KINDS][GC_LOCAL_GRANULES]
    __attribute__((tls_model("initial-exec")));

// Private: serves what the current run cannot.
void *gc_alloc_slow(size_t bytes, size_t padding, enum gc_kind kind)
    __attribute__((returns_nonnull));

// Private: serves gc_try_alloc() above the thread-local size limit.
void *gc_try_alloc_large(size_t bytes, enum gc_kind kind);

// Private: zeroes an object. Most have a few granules, for which a call of memset() is slow.
static inline __attribute__((always_inline)) void gc_zero_granules(char *object, size_t granules) {
    if (__builtin_constant_p(granules) || granules > 4) {
        __builtin_memset(object, 0, granules * GC_GRANULE);
        return;
    }
    // These overlap as needed to cover one to four granules.
    __builtin_memset(object, 0, GC_GRANULE);
    __builtin_memset(object + (granules - 1) / 2 * GC_GRANULE, 0, GC_GRANULE);
    __builtin_memset(object + granules / 2 * GC_GRANULE, 0, GC_GRANULE);
    __builtin_memset(object + (granules - 1) * GC_GRANULE, 0, GC_GRANULE);
}

// Private: the next object of a run that is not empty.
static inline __attribute__((always_inline)) void *gc_run_take(struct gc_run *run, size_t granules,
                                                               enum gc_kind kind) {
    char *object = (char *)(run->negated_bytes - run->negated_end);
    run->negated_bytes += granules * GC_GRANULE;
    // Hides how neighbours relate, or the compiler could keep one pointer for two objects.
    __asm__("" : "+r"(object));
    // Here and not a block at a time: the cache misses overlap with the program's own work, and the
    // compiler drops the stores that the caller overwrites.
    if (kind != GC_KIND_ATOMIC)
        gc_zero_granules(object, granules);
    return object;
}

static inline __attribute__((always_inline)) void *gc_alloc_padded(size_t bytes, size_t padding,
                                                                   enum gc_kind kind) {
    // An empty, unpadded request wraps around and takes the slow path.
    size_t index = (bytes - 1 + padding) / GC_GRANULE;
    if (__builtin_expect(index < GC_LOCAL_GRANULES && bytes <= (size_t)-1 - padding, 1)) {
        struct gc_run *run = &gc_runs[kind][index];
        if (__builtin_expect(run->negated_bytes != 0, 1))
            return gc_run_take(run, index + 1, kind);
    }
    return gc_alloc_slow(bytes, padding, kind);
}

// Zeroed memory that is scanned for pointers.
static inline __attribute__((always_inline)) void *gc_alloc(size_t bytes) {
    return gc_alloc_padded(bytes, GC_END_PADDING, GC_KIND_SCANNED);
}

// Memory that is neither zeroed nor scanned.
static inline __attribute__((always_inline)) void *gc_alloc_atomic(size_t bytes) {
    return gc_alloc_padded(bytes, GC_END_PADDING, GC_KIND_ATOMIC);
}

// As gc_alloc(), without end padding: a pointer just past the object does not keep it alive.
// For structs, then, and not for arrays: a compiler may address an array from its end.
static inline __attribute__((always_inline)) void *gc_alloc_exact(size_t bytes) {
    return gc_alloc_padded(bytes, 0, GC_KIND_SCANNED);
}

// A zeroed object whose first word is `type`, and which is scanned as that class describes; see
// gc/class_layout.h.
static inline __attribute__((always_inline)) void *gc_alloc_instance(size_t bytes,
                                                                     const void *type) {
    const void **object = (const void **)gc_alloc_padded(bytes, GC_END_PADDING, GC_KIND_CLASS);
    *object = type;
    // Keeps the caller's stores behind this one: a stop between them would not scan those fields.
    __asm__("" : "+r"(object) : "m"(*object));
    return object;
}

// As gc_alloc(), for memory that a C library stores pointers into without the write barrier.
void *gc_alloc_rescanned(size_t bytes) __attribute__((returns_nonnull));

// Resizes an object and keeps its kind. A NULL object is allocated as by gc_alloc().
void *gc_realloc(void *object, size_t bytes) __attribute__((returns_nonnull));

// Returns NULL if an object above the thread-local size limit cannot be allocated. An object of
// GC_KIND_CLASS is not scanned until the caller stores its class.
static inline __attribute__((always_inline)) void *gc_try_alloc(size_t bytes, enum gc_kind kind) {
    if (__builtin_expect(bytes <= GC_LOCAL_GRANULES * GC_GRANULE - GC_END_PADDING, 1))
        return gc_alloc_padded(bytes, GC_END_PADDING, kind);
    return gc_try_alloc_large(bytes, kind);
}

// As gc_realloc(). Returns NULL, and leaves `object` as it is, if memory runs out.
void *gc_try_realloc(void *object, size_t bytes);

// The size for which a gc_try_ function has just returned NULL on the calling thread, or 0. It is
// reset when the thread next needs a block. Safe in a signal handler.
size_t gc_get_failed_allocation_bytes(void);
