// Objects that are scanned by the descriptor in their class.
#include <stdlib.h>
#include <string.h>

#include <gc.h>
#include <gc_mark.h>

#include "gc/alloc.h"
#include "gc/class_layout.h"
#include "gc/collector.h"
#include "test/check.h"
#include "test/gc/garbage.h"

#define WORD_BIT(index) ((GC_word)1 << (63 - (index)))
#define TARGET_COUNT 3000

struct test_class {
    const char *name;
    GC_word descriptor;
};

struct table {
    const struct test_class *type;
    size_t length;
    struct {
        void *hash;
        void *key;
    } entries[];
};

static void *volatile root;
static void **weak_links; // In the C heap, which is not scanned.

static void *new_target(size_t index) {
    if (weak_links == NULL)
        weak_links = calloc(TARGET_COUNT, sizeof *weak_links);
    weak_links[index] = gc_alloc_atomic(32);
    CHECK_EQ(GC_general_register_disappearing_link(&weak_links[index], weak_links[index]), 0);
    return weak_links[index];
}

// How many of the targets from `first` to `end`, in steps of `stride`, survive a collection.
static size_t count_survivors(size_t first, size_t end, size_t stride) {
    stack_clear();
    gc_collect();
    size_t count = 0;
    for (size_t index = first; index < end; index += stride)
        count += weak_links[index] != NULL;
    return count;
}

// Objects of `bytes` in a chain through word 3, with a target in each of words 1 and 2.
__attribute__((noinline)) static void build_chain(const struct test_class *type, size_t bytes) {
    root = NULL;
    for (size_t index = 0; index < 200; index += 2) {
        void **object = gc_alloc_instance(bytes, type);
        CHECK_EQ(GC_get_kind_and_size(object, NULL), GC_CLASS_KIND);
        CHECK(object[1] == NULL && object[bytes / sizeof *object - 1] == NULL);
        object[1] = new_target(index);
        object[2] = new_target(index + 1);
        object[3] = root;
        root = object;
    }
}

TEST(only_the_words_of_the_bitmap_are_scanned) {
    static const struct test_class type = {"", WORD_BIT(1) | WORD_BIT(3) | GC_DS_BITMAP};
    gc_init();
    // Thread-local, shared and large objects take different paths.
    for (size_t bytes = 32; bytes < 100000; bytes *= 4) {
        build_chain(&type, bytes);
        CHECK_EQ(count_survivors(0, 200, 2), 100);
        CHECK_LE(count_survivors(1, 200, 2), 2); // A register may still hold one.
        for (size_t index = 0; index < 200; index++)
            GC_unregister_disappearing_link(&weak_links[index]);
    }
}

TEST(an_object_of_an_undescribed_class_is_scanned_whole) {
    static const struct test_class type = {"", 0};
    gc_init();
    build_chain(&type, 48);
    CHECK_EQ(count_survivors(0, 200, 1), 200);
}

static void *locate_entries(void *object, struct gc_array *array, void *unused, uintptr_t zero) {
    (void)zero;
    struct table *table = object;
    *array = (struct gc_array){table->entries, table->length, 2, 31, UINT64_C(0x5555555555555554)};
    return unused;
}

__attribute__((noinline)) static void build_table(const struct test_class *type, size_t length) {
    struct table *table =
        gc_alloc_instance(sizeof *table + TARGET_COUNT / 2 * sizeof *table->entries, type);
    for (size_t index = 0; index < TARGET_COUNT / 2; index++) {
        table->entries[index].hash = new_target(2 * index);
        table->entries[index].key = new_target(2 * index + 1);
    }
    table->length = length;
    root = table;
}

TEST(an_array_is_scanned_up_to_the_element_after_its_length) {
    gc_init();
    static struct test_class type;
    type.descriptor = gc_make_array_descriptor(locate_entries);
    build_table(&type, 1000);
    CHECK_EQ(count_survivors(1, 2002, 2), 1001);
    CHECK_LE(count_survivors(2003, TARGET_COUNT, 2), 2);
    CHECK_LE(count_survivors(0, TARGET_COUNT, 2), 2);
}

TEST(an_array_is_not_scanned_beyond_its_object) {
    gc_init();
    static struct test_class type;
    type.descriptor = gc_make_array_descriptor(locate_entries);
    build_table(&type, SIZE_MAX);
    CHECK_EQ(count_survivors(1, TARGET_COUNT, 2), TARGET_COUNT / 2);
}

TEST(a_pointer_to_a_free_object_reads_no_stale_class) {
    static const struct test_class type = {"", GC_DS_BITMAP};
    static char *volatile free_objects[1000];
    gc_init();
    for (size_t index = 0; index < 100000; index++)
        memset(gc_alloc_atomic(64), 0x11, 64); // No address that can be read.
    gc_collect();
    for (size_t index = 0; index < 1000; index++) {
        // Reaches the rest of the object's block, and the thread's further blocks.
        free_objects[index] = (char *)gc_alloc_instance(64, &type) + 67 * 64 * (index % 50);
    }
    gc_collect();
    CHECK(*(const void **)free_objects[0] == &type);
}

TEST(a_large_request_can_fail_and_leave_the_program_running) {
    setenv("GC_MAXIMUM_HEAP_SIZE", "64M", 1);
    gc_init();
    char *object = gc_try_alloc(GC_MIB, GC_KIND_ATOMIC);
    object[0] = 'x';
    for (enum gc_kind kind = 0; kind < GC_LOCAL_KINDS; kind++) {
        CHECK(gc_try_alloc(100 * GC_MIB, kind) == NULL);
        CHECK(gc_try_alloc(SIZE_MAX, kind) == NULL);
    }
    CHECK(gc_try_realloc(object, 100 * GC_MIB) == NULL);
    CHECK_EQ(gc_get_failed_allocation_bytes(), 100 * GC_MIB);
    CHECK_EQ(*(char *)gc_try_realloc(object, 2 * GC_MIB), 'x');
    CHECK_EQ(gc_get_failed_allocation_bytes(), 0);
}
