// A word that points into the slack behind a block's last object is not a pointer. The verifier
// must not report it when the block later holds an object at that address.
#include <stdio.h>
#include <stdlib.h>

#include <gc.h>

#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/heap.h"

#define BLOCK_COUNT 256
#define FIRST_OBJECT_BYTES 80 // Does not divide a block's size.
#define SECOND_OBJECT_BYTES 16

static uintptr_t *volatile false_pointers;

// On a thread of its own, because an object that a stack points into would be scanned again.
static void *create_false_pointers(void *unused) {
    false_pointers = gc_alloc(4 * GC_BLOCK_BYTES);
    size_t objects_per_block = GC_BLOCK_BYTES / FIRST_OBJECT_BYTES;
    for (size_t i = 0; i < BLOCK_COUNT * objects_per_block; i++) {
        uintptr_t address = (uintptr_t)gc_alloc_exact(FIRST_OBJECT_BYTES);
        false_pointers[i / objects_per_block] = address | (GC_BLOCK_BYTES - 1);
    }
    return unused;
}

int main(void) {
    gc_init();
    pthread_t thread;
    if (gc_thread_create(&thread, NULL, create_false_pointers, NULL) != 0)
        return EXIT_FAILURE;
    gc_thread_join(thread);
    GC_gcollect();

    GC_word last_collection = GC_get_gc_no() + 2;
    while (GC_get_gc_no() < last_collection)
        GC_reachable_here(gc_alloc_exact(SECOND_OBJECT_BYTES));
    puts("verified");
    return EXIT_SUCCESS;
}
