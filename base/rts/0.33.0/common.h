// Allocation for Acton's builtins, generated code and C extensions. A request above the
// thread-local size limit that cannot be met returns NULL, for which the builtins raise
// MemoryError.
#pragma once

#include <stdlib.h>

#define GC_THREADS 1
#include <gc.h>
#include <gc/gc_inline.h>

#include "descriptors.h"
#include "gc/alloc.h"
#include "wbar.h"

#define ACTON_ALLOCATE gc_try_alloc
#define ACTON_REALLOCATE gc_try_realloc
#include "allocation.h"

// As acton_realloc(), but a NULL `memory` gives an object that is not scanned.
void *acton_realloc_atomic(void *memory, size_t size);

// Zeroed memory for an object that is scanned by its class, once the caller has stored that.
void *acton_malloc_class(size_t size);

// Zeroed memory that a C library may store pointers into without the write barrier.
#define acton_malloc_rescanned gc_alloc_rescanned

// An object of the class `methods`, in the kind that ACTON_GC_KIND() gives. One of GC_I_PTRFREE is
// not zeroed.
void *acton_new(size_t size, const void *methods, int kind);
#define acton_new_gc acton_new

static inline __attribute__((always_inline)) void *acton_new_inline(size_t size,
                                                                    const void *methods, int kind) {
    if (kind == ACTON_GC_CLASS_KIND)
        return gc_alloc_instance(size, methods);
    const void **object =
        (const void **)(kind == GC_I_PTRFREE ? gc_alloc_atomic(size) : gc_alloc(size));
    *object = methods;
    return object;
}

#ifdef __OPTIMIZE__
#define acton_new(size, methods, kind) acton_new_inline(size, methods, kind)
#endif

// The builtins that are in Zig allocate through this table, and assert its offsets.
typedef struct {
    void *(*malloc_cleared)(size_t size);
    void *(*malloc)(size_t size);
    void *(*malloc_atomic)(size_t size);
} acton__allocator_t;
extern const acton__allocator_t acton__allocator;

// The bytes of memory that the program may use, or 0 if unknown. Acton's fork of BDWGC has this.
GC_word GC_get_memory_limit(void);
