// How the class of an object from gc_alloc_instance() says which of its words hold pointers.
//
// The object's first word is NULL or points to its class, which lies outside the heap. The second
// word of the class is a BDWGC descriptor, the result of gc_make_array_descriptor(), or 0 to scan
// the whole object.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An array inside an object, such as the entries of a hash table.
struct gc_array {
    const void *start;
    size_t length;
    size_t element_words;
    size_t window_length;    // The number of elements that `window_bitmap` covers.
    uintptr_t window_bitmap; // A BDWGC bitmap descriptor: the highest bit is the first word.
};

// Fills in `array` for `object`. It has the signature of a BDWGC mark procedure, and its result is
// ignored. It is called only while the world is stopped, so it may read any field of the object.
typedef void *gc_array_locator(void *object, struct gc_array *array, void *unused, uintptr_t zero);

// The descriptor of a class whose objects have all their pointers in one array.
uintptr_t gc_make_array_descriptor(gc_array_locator *locate);

// The rest is for the collector.

typedef void gc_layout_visitor(const char *start, uintptr_t descriptor, void *context);

// Calls `visit` with BDWGC descriptors that together cover the pointers of `object`.
void gc_visit_class_layout(const char *object, gc_layout_visitor *visit, void *context);

// By the collecting thread, around the marking of a stop. At other times an object with an array is
// scanned whole, because the program may change it, or reuse it if it is dead, under the locator.
void gc_allow_array_locators(bool allowed);
