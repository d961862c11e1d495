// Allocation and marking: what is handed out, and what keeps it alive.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gc.h>
#include <gc_mark.h>

#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/info.h"
#include "gc/safepoint.h"
#include "test/check.h"
#include "test/gc/garbage.h"

TEST(objects_of_every_size_are_zeroed_aligned_and_apart) {
    gc_init();
    for (int round = 0; round < 3; round++) {
        for (size_t bytes = 0; bytes < 70000; bytes += 1 + bytes / 50) {
            unsigned char *objects[] = {gc_alloc(bytes), gc_alloc_exact(bytes), gc_alloc(bytes)};
            for (size_t i = 0; i < 3; i++) {
                CHECK_EQ((uintptr_t)objects[i] % 16, 0);
                CHECK_GE(GC_size(objects[i]), bytes + (i == 1 ? 0 : GC_END_PADDING));
                for (size_t j = 0; j < bytes; j++)
                    CHECK(objects[i][j] == 0);
                memset(objects[i], 0xEE, bytes);
            }
        }
        gc_collect();
    }
}

TEST(the_last_word_of_an_exact_object_is_scanned) {
    gc_init();
    for (size_t words = 2; words < 5000; words *= 2) {
        struct link **volatile holder = gc_alloc_exact(words * sizeof(struct link *));
        holder[words - 1] = chain_make(GC_MIB);
        stack_clear();
        garbage_until_collections(2);
        chain_check(holder[words - 1], GC_MIB);
    }
}

TEST(each_word_of_a_long_object_is_scanned) {
    gc_init();
    for (size_t words = 30; words < 5000; words += 1 + words / 16) {
        void **volatile holder = gc_alloc_exact(words * sizeof(void *));
        // Small holders share a block with these, and every third pointer is a repeat.
        size_t bytes = gc_min(words * sizeof(void *), 512);
        for (size_t i = 0; i < words; i++)
            holder[i] = i % 3 == 2 ? holder[i - 2] : gc_alloc_exact(bytes);
        gc_collect();
        for (size_t i = 0; i < words; i++)
            CHECK(GC_is_marked(holder[i]));
    }
}

TEST(a_pointer_into_a_large_object_keeps_it) {
    gc_init();
    char *volatile middle = (char *)memset(gc_alloc_atomic(4 * GC_MIB), 7, 4 * GC_MIB) + 3 * GC_MIB;
    stack_clear();
    garbage_until_collections(3);
    for (const char *byte = middle - 3 * GC_MIB; byte < middle + GC_MIB; byte++)
        CHECK(*byte == 7);
}

TEST(an_atomic_object_keeps_nothing_and_an_uncollectable_one_does) {
    gc_init();
    void **atomic = gc_alloc_atomic(100 * sizeof(void *));
    struct link **uncollectable = GC_malloc_uncollectable(sizeof(struct link *));
    for (int i = 0; i < 100; i++)
        atomic[i] = chain_make(GC_MIB);
    *uncollectable = chain_make(GC_MIB);
    volatile GC_hidden_pointer hidden = GC_HIDE_POINTER(uncollectable);
    stack_clear();
    gc_collect();
    CHECK_LT(gc_get_info().live_bytes, 20 * GC_MIB);
    garbage_until_collections(2);
    chain_check(*(struct link **)GC_REVEAL_POINTER(hidden), GC_MIB);
}

TEST(the_holes_between_survivors_are_used_again) {
    gc_init();
    struct link *chain = chain_make(64 * GC_MIB);
    for (struct link *link = chain; link != NULL; link = link->next)
        link->next = link->next->next;
    gc_collect();
    struct gc_info before = gc_get_info();
    GC_disable();
    garbage_make(28 * GC_MIB);
    struct gc_info after = gc_get_info();
    CHECK_LT(after.heap_size - after.free_bytes, before.heap_size - before.free_bytes + GC_MIB);
    for (uint64_t value = 64 * GC_MIB / 64 - 1; chain != NULL; chain = chain->next, value -= 2)
        CHECK_EQ(chain->values[0], value);
}

TEST(realloc_frees_the_old_copy_of_an_uncollectable_object) {
    gc_init();
    for (int i = 0; i < 200000; i++)
        GC_free(gc_realloc(GC_malloc_uncollectable(100), 400));
    gc_collect();
    CHECK_LT(gc_get_info().live_bytes, 4 * GC_MIB);
}

TEST(the_info_forces_no_collection_and_counts_what_lives) {
    gc_init();
    struct link *chain = chain_make(40 * GC_MIB);
    gc_collect();
    struct gc_info first = gc_get_info();
    CHECK_EQ(gc_get_info().collections, first.collections);
    CHECK_GE(first.live_bytes, 40 * GC_MIB);
    CHECK_LT(first.live_bytes, 43 * GC_MIB);
    CHECK_GE(first.allocated_bytes, 40 * GC_MIB);
    CHECK_GE(first.heap_size - first.free_bytes, 40 * GC_MIB);
    CHECK_LT(first.heap_size - first.free_bytes, 43 * GC_MIB);
    CHECK_GT(first.heap_target, first.live_bytes);
    CHECK(first.gc_cpu_ns > 0 && first.allocation_rate > 0 && first.pause_p50_ns > 0);
    CHECK_LE(first.pause_p50_ns, first.pause_max_ns);
    chain_check(chain, 40 * GC_MIB);
}

static void count_links(const void *object, size_t bytes, int scanned, void *count) {
    *(size_t *)count += scanned && bytes == 64 && ((const struct link *)object)->values[1] == 0;
}

TEST(a_visit_sees_each_live_object) {
    gc_init();
    struct link *chain = chain_make(GC_MIB);
    garbage_make(GC_MIB);
    size_t count = 0;
    gc_visit_live_objects(count_links, &count);
    CHECK_GE(count, GC_MIB / 64);
    CHECK_LT(count, GC_MIB / 64 + 50);
    chain_check(chain, GC_MIB);
}

enum idling { SPINNING, AT_SAFEPOINTS, BLOCKED, IDLINGS };

static atomic_int idle_threads;
static atomic_bool may_finish;

static void *sleep_until_finished(void *unused) {
    while (!may_finish)
        usleep(1000);
    return unused;
}

static void *hold_chain(void *how) {
    struct link *chain = chain_make(GC_MIB);
    idle_threads++;
    if (*(enum idling *)how == BLOCKED)
        gc_call_blocking(sleep_until_finished, NULL);
    while (!may_finish)
        if (*(enum idling *)how == AT_SAFEPOINTS)
            gc_safepoint();
    chain_check(chain, GC_MIB);
    return NULL;
}

TEST(a_thread_keeps_its_objects_however_it_is_stopped) {
    gc_init();
    static enum idling ways[] = {SPINNING, AT_SAFEPOINTS, BLOCKED};
    pthread_t threads[IDLINGS];
    for (int i = 0; i < IDLINGS; i++)
        CHECK_EQ(gc_thread_create(&threads[i], NULL, hold_chain, &ways[i]), 0);
    while (idle_threads < IDLINGS)
        usleep(1000);
    garbage_until_collections(20);
    may_finish = true;
    for (int i = 0; i < IDLINGS; i++)
        CHECK_EQ(gc_thread_join(threads[i]), 0);
}

static void *sleep_once(void *result) {
    idle_threads++;
    *(int *)result = usleep(500000);
    return NULL;
}

static void *sleep_blocked(void *result) {
    return gc_call_blocking(sleep_once, result);
}

TEST(a_blocked_thread_gets_no_signal) {
    gc_init();
    int result = -1;
    pthread_t thread;
    CHECK_EQ(gc_thread_create(&thread, NULL, sleep_blocked, &result), 0);
    while (idle_threads == 0)
        usleep(1000);
    for (int i = 0; i < 20; i++)
        gc_collect();
    gc_thread_join(thread);
    CHECK_EQ(result, 0);
}

static void *make_garbage(void *bytes) {
    garbage_make(*(uint64_t *)bytes);
    return NULL;
}

TEST(threads_that_have_ended_hold_no_blocks) {
    gc_init();
    uint64_t bytes = 300 * GC_KIB;
    for (int i = 0; i < 500; i++) {
        pthread_t thread;
        CHECK_EQ(gc_thread_create(&thread, NULL, make_garbage, &bytes), 0);
        gc_thread_join(thread);
    }
    gc_collect();
    CHECK_LT(gc_get_info().live_bytes, 2 * GC_MIB);
}

static void *allocate_uncollectable(void *unused) {
    for (int i = 0; i < 2000; i++)
        memset(GC_malloc_uncollectable(20000), 1, 20000);
    return unused;
}

// As libuv's pool threads do.
TEST(a_thread_that_is_not_registered_grows_the_heap_instead_of_collecting) {
    gc_init();
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, allocate_uncollectable, NULL), 0);
    pthread_join(thread, NULL);
    CHECK_EQ(gc_get_info().collections, 0);
    CHECK_GE(gc_get_info().heap_size, 2000 * 20000);
}

TEST(the_child_of_a_fork_can_collect) {
    SKIP_IF_EMULATED("QEMU aborts when the child of a threaded program starts a thread");
    setenv("GC_MARKERS", "3", 1);
    gc_init();
    struct link *chain = chain_make(32 * GC_MIB);
    gc_collect();
    pid_t child = fork();
    garbage_until_collections(3);
    chain_check(chain, 32 * GC_MIB);
    if (child == 0)
        _exit(0);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_EQ(status, 0);
}
