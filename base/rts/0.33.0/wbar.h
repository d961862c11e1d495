// The write barrier under the names that Acton's generated code, builtins and C extensions use.
// gc/barrier.h says which stores need it. No form uses `object`, the start of the target object.
#pragma once

#include "gc/barrier.h"

// Follows the store of `value` through `slot`.
#define ACTON_WBAR(object, slot, value)                                                            \
    ((void)sizeof(object), gc_record_store(slot, (uintptr_t)(value)))

// Precedes a bulk copy or move of pointers into a range.
#define ACTON_WBAR_RANGE(object, start, bytes) ((void)sizeof(object), gc_record_range(start, bytes))

// Each of these stores `value`, which is evaluated first, with the barrier.
#define ACTON_STORE(object, target, value)                                                         \
    do {                                                                                           \
        (void)sizeof(object);                                                                      \
        GC_STORE(target, value);                                                                   \
    } while (0)
#define ACTON_STORE_ATTR(object, attribute, value) GC_STORE((object)->attribute, value)
#define ACTON_STORE_ELEM(array, index, value) GC_STORE((array)[index], value)

// Precedes a call of an initializer, which has no barriers, on an existing object.
static inline void *acton_wbar_object(void *object, size_t bytes) {
    gc_record_range(object, bytes);
    return object;
}
