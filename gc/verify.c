// Checks a marking that relied on write tracking, with code of its own and the world stopped.
//
// The roots have just been scanned in this same stop. If no marked object points at an unmarked
// one, the marks therefore include all that a full marking from those roots would set.
#include "gc/verify.h"

#include <string.h>

#include "gc/bdwgc.h"
#include "gc/class_layout.h"
#include "gc/failure.h"
#include "gc/runs.h"
#include "gc/settings.h"

// A flag for each block that a word pointed into at an address without an object, or in which the
// program freed an object. Such a word is no pointer, even if an object has been put there since.
// Set by any marker.
static _Atomic uint8_t *falsely_pointed_at;

void gc_verify_init(void) {
    if (gc_settings.verify)
        falsely_pointed_at = gc_heap_reserve_table(1);
}

void gc_verify_reset(void) {
    if (falsely_pointed_at != NULL)
        memset((void *)falsely_pointed_at, 0, gc_heap.blocks);
}

void gc_verify_note_false_pointer(size_t block) {
    if (falsely_pointed_at != NULL && block < gc_heap.blocks)
        atomic_store_explicit(&falsely_pointed_at[block], 1, memory_order_relaxed);
}

static void check_field(char *const *field) {
    size_t offset = (word)*field - (word)gc_heap.base;
    struct gc_object target;
    if (offset >= gc_heap.reserved_bytes || !gc_heap_find(gc_heap.table, offset, &target) ||
        gc_marks_test(gc_marks.marking, gc_marks_slot(&target)) ||
        falsely_pointed_at[offset / GC_BLOCK_BYTES])
        return;
    struct gc_object source;
    gc_heap_find(gc_heap.table, (size_t)((const char *)field - gc_heap.base), &source);
    gc_fail_with_status(gc_settings.verify_exit_status,
                        "GC_VERIFY: marking missed the object of %zu bytes at %p; the word at %p,"
                        " in an object of %zu bytes at %p, points at it.%s",
                        target.bytes, (void *)(gc_heap.base + target.offset), (const void *)field,
                        source.bytes, (void *)(gc_heap.base + source.offset),
                        RTS_CFG_WRITE_BARRIER ? " Its store lacks the write barrier." : "");
}

// Checks the words that a length or a bitmap names. Those of a mark procedure are not known.
static void check_layout(const char *start, uintptr_t descriptor, void *unused) {
    (void)unused;
    char *const *fields = (char *const *)start;
    if ((descriptor & GC_DS_TAGS) == GC_DS_LENGTH) {
        for (size_t i = 0; i < descriptor / sizeof *fields; i++)
            check_field(&fields[i]);
    } else if ((descriptor & GC_DS_TAGS) == GC_DS_BITMAP) {
        for (word bits = descriptor & ~(word)GC_DS_TAGS; bits != 0; bits <<= 1, fields++)
            if (bits & SIGNB)
                check_field(fields);
    }
}

static void check_run(char *start, char *end, struct gc_block block, void *checked_bytes) {
    if (block.flags & GC_BLOCK_CLASSES) {
        for (char *object = start; object < end; object += gc_block_object_bytes(block))
            gc_visit_class_layout(object, check_layout, NULL);
    } else if ((block.flags & (GC_BLOCK_POINTERS | GC_BLOCK_DESCRIBED)) == GC_BLOCK_POINTERS) {
        check_layout(start, (uintptr_t)(end - start), NULL);
    } else {
        return;
    }
    *(uint64_t *)checked_bytes += (uint64_t)(end - start);
}

void gc_verify_marks(void) {
    if (falsely_pointed_at == NULL)
        return;
    uint64_t checked_bytes = 0;
    for (size_t block = 0; block < gc_heap.blocks; block++)
        gc_runs_visit_marked(gc_marks.marking, block, check_run, &checked_bytes);
    GC_COND_LOG_PRINTF("Verified %lu marked bytes\n", (unsigned long)checked_bytes);
}
