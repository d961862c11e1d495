// The allocation functions and descriptors that Acton 0.33.0 adds to those of alloc.c.
#include "gc/class_layout.h"
#include "gc/memory_limit.h"
#include "rts/common.h"

// A window of a table with this layout has 20 entries of a hash and two pointers.
#define HASH_KEY_VALUE_WINDOW 20
#define HASH_KEY_VALUE_BITMAP ((GC_word)033333333333333333333 << (64 - 3 * HASH_KEY_VALUE_WINDOW))

_Static_assert(GC_CARD_BYTES == 512, "wbar.zig has this value too");

const acton__allocator_t acton__allocator = {acton_malloc, acton_malloc, acton_malloc_atomic};

const struct acton_gc_entries acton_gc_hash_key_value = {3, HASH_KEY_VALUE_WINDOW,
                                                         HASH_KEY_VALUE_BITMAP};

void *acton_realloc_atomic(void *memory, size_t size) {
    return memory ? acton_realloc(memory, size) : acton_malloc_atomic(size);
}

void *acton_malloc_class(size_t size) {
    return gc_try_alloc(size, GC_KIND_CLASS);
}

void *(acton_new)(size_t size, const void *methods, int kind) {
    return acton_new_inline(size, methods, kind);
}

GC_word GC_get_memory_limit(void) {
    return __atomic_load_n(&gc_memory_limit.bytes, __ATOMIC_RELAXED);
}

GC_descr acton_gc_descriptor(const GC_word *bitmap, size_t word_count) {
    GC_descr descriptor = GC_make_descriptor(bitmap, word_count);
    return descriptor != 0 ? descriptor : GC_DS_BITMAP; // 0 means "not described yet".
}

GC_word acton_gc_entries_descriptor(size_t first_word, size_t entry_count,
                                    const struct acton_gc_entries *layout) {
    size_t word_count = entry_count * layout->stride;
    if (entry_count > layout->per || first_word + word_count > ACTON_GC_BITMAP_WORDS)
        return 0;
    return (layout->bm & ~(~(GC_word)0 >> word_count)) >> first_word | GC_DS_BITMAP;
}

GC_word acton_gc_scan_descriptor(GC_mark_proc scan) {
    return gc_make_array_descriptor((gc_array_locator *)(void (*)(void))scan);
}

// A scan function passes its second argument on as `top`, so here that is the locator's result.
struct GC_ms_entry *acton_gc_scan_entries(void *table, GC_word descriptor, void *entries,
                                          GC_word environment, size_t entry_count,
                                          const struct acton_gc_entries *layout,
                                          struct GC_ms_entry *top, struct GC_ms_entry *limit) {
    (void)table, (void)descriptor, (void)environment, (void)limit;
    *(struct gc_array *)top =
        (struct gc_array){entries, entry_count, layout->stride, layout->per, layout->bm};
    return top;
}
