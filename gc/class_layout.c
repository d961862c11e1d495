// Resolves the descriptors of classes, beyond the bitmaps that the marker handles inline.
#include "gc/class_layout.h"

#include "gc/arithmetic.h"
#include "gc/marker.h"

// BDWGC's own meaning of this tag cannot occur in a class.
#define ARRAY_TAG GC_DS_PER_OBJECT

// Written by the collecting thread while no marker runs; the pool's mutex publishes it.
static bool are_locators_allowed;

void gc_allow_array_locators(bool allowed) {
    are_locators_allowed = allowed;
}

uintptr_t gc_make_array_descriptor(gc_array_locator *locate) {
    return (uintptr_t)locate << GC_DS_TAG_BITS | ARRAY_TAG;
}

static void visit_array(const char *object, size_t object_bytes, gc_array_locator *locate,
                        gc_layout_visitor *visit, void *context) {
    struct gc_array array = {.element_words = 1};
    locate((void *)object, &array, NULL, 0);
    // A thread may have been stopped after it stored an element and before it counted it, so one
    // more is scanned. The fields of an object that is being initialized may be stale.
    size_t element_bytes = array.element_words * sizeof(word);
    size_t capacity =
        gc_excess(object_bytes, (uintptr_t)array.start - (uintptr_t)object) / element_bytes;
    size_t length = array.length < capacity ? array.length + 1 : capacity;

    for (size_t index = 0; index < length; index += array.window_length) {
        size_t words = gc_min(length - index, array.window_length) * array.element_words;
        word bitmap = array.window_bitmap & ~(~(word)0 >> words);
        visit((const char *)array.start + index * element_bytes, bitmap | GC_DS_BITMAP, context);
    }
}

void gc_visit_class_layout(const char *object, gc_layout_visitor *visit, void *context) {
    word descriptor = gc_read_class_descriptor(object);
    size_t bytes = gc_block_object_bytes(gc_heap_block(gc_heap_block_of(object)));
    bool has_array = (descriptor & GC_DS_TAGS) == ARRAY_TAG;
    if (has_array && are_locators_allowed)
        visit_array(object, bytes, (gc_array_locator *)(descriptor >> GC_DS_TAG_BITS), visit,
                    context);
    else
        visit(object, has_array || descriptor == 0 ? bytes : descriptor, context);
}
