// Generational and incremental mode. GC_VERIFY checks every marking in them.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gc.h>

#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/history.h"
#include "gc/info.h"
#include "gc/written.h"
#include "test/check.h"
#include "test/gc/garbage.h"

#define OLD_OBJECTS 20000
#define BUFFER_BYTES 10000

static struct gc_history history;

static uint64_t cycles(enum gc_cycle_kind kind) {
    gc_get_info_and_history(&history);
    return history.cycles_by_kind[kind];
}

TEST(the_info_names_each_mode) {
    start_verified(GC_CYCLE_CONCURRENT);
    struct gc_info info = gc_get_info();
    CHECK_STR_EQ(info.mode, "incremental");
    CHECK_STR_EQ(info.backend, GC_get_actual_vdb() == GC_VDB_SOFT ? "soft_dirty" : "userfaultfd");
    CHECK(info.pause_target_ms.present && info.pause_target_ms.value == 1);
    CHECK(GC_is_incremental_mode());
}

TEST(native_code_can_turn_tracking_on_later) {
    setenv("GC_PAUSE_TIME_TARGET", "999999", 1);
    start_verified(GC_CYCLE_FULL);
    CHECK_STR_EQ(gc_get_info().backend, "none");
    struct link *chain = chain_make(20 * GC_MIB);
    GC_enable_incremental();
    if (GC_get_actual_vdb() == GC_VDB_NONE)
        SKIP("this kernel tracks no writes");
    CHECK_STR_EQ(gc_get_info().mode, "generational");
    CHECK(!gc_get_info().pause_target_ms.present);
    garbage_until_collections(4);
    CHECK_GT(cycles(GC_CYCLE_MINOR), 0);
    chain_check(chain, 20 * GC_MIB);
}

TEST(the_child_of_a_fork_can_turn_tracking_on_again) {
    GC_set_handle_fork(1);
    start_verified(GC_CYCLE_CONCURRENT);
    struct link *chain = chain_make(8 * GC_MIB);
    for (int generation = 0; generation < 3; generation++) {
        pid_t child = fork();
        if (child != 0) {
            int status = -1;
            waitpid(child, &status, 0);
            CHECK_EQ(status, 0);
            return;
        }
        CHECK_STR_EQ(gc_get_info().mode, "ordinary");
        GC_enable_incremental();
        uint64_t before = cycles(GC_CYCLE_CONCURRENT);
        garbage_until_collections(2);
        CHECK_GT(cycles(GC_CYCLE_CONCURRENT), before);
        chain_check(chain, 8 * GC_MIB);
    }
}

static void store_only_into_old_objects(enum gc_cycle_kind kind) {
    start_verified(kind);
    struct link ***old = gc_alloc(OLD_OBJECTS * sizeof *old);
    for (size_t i = 0; i < OLD_OBJECTS; i++)
        *(old[i] = gc_alloc(200)) = chain_make(128);
    gc_collect();
    unsigned short seed[3] = {9, 9, 9};
    for (uint64_t end = cycles(kind) + 12; cycles(kind) < end;) {
        for (int i = 0; i < 200; i++) {
            struct link **slot = old[nrand48(seed) % OLD_OBJECTS];
            chain_check(*slot, 128);
            *slot = chain_make(128);
            garbage_make(1024);
        }
    }
    for (size_t i = 0; i < OLD_OBJECTS; i++)
        chain_check(*old[i], 128);
}

TEST(objects_held_only_by_old_ones_survive_minor_collections) {
    store_only_into_old_objects(GC_CYCLE_MINOR);
}

TEST(objects_held_only_by_old_ones_survive_concurrent_cycles) {
    store_only_into_old_objects(GC_CYCLE_CONCURRENT);
}

static void read_whole(int from, char *buffer) {
    for (ssize_t done = 0, count = 0; done < BUFFER_BYTES; done += count) {
        count = read(from, buffer + done, (size_t)(BUFFER_BYTES - done));
        CHECK_GT(count, 0);
    }
}

// The kernel writes a pointer among the bytes, and that write must be seen too.
static void read_into_old_buffers(enum gc_cycle_kind kind) {
    start_verified(kind);
    int sockets[2];
    char path[] = "/tmp/buffer-XXXXXX";
    int file = mkstemp(path);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 && file >= 0 && unlink(path) == 0);
    char *buffers[2] = {gc_alloc(BUFFER_BYTES), gc_alloc(BUFFER_BYTES)};
    char *sent = malloc(BUFFER_BYTES);
    gc_collect();
    for (int round = 0; cycles(kind) < 8; round++) {
        bool through_file = round % 2;
        struct link *chain = chain_make(4096);
        memset(sent, round, BUFFER_BYTES);
        memcpy(sent + 5000, (void *)&chain, sizeof(struct link *));
        CHECK_EQ(through_file ? pwrite(file, sent, BUFFER_BYTES, 0)
                              : write(sockets[0], sent, BUFFER_BYTES),
                 BUFFER_BYTES);
        lseek(file, 0, SEEK_SET);
        read_whole(through_file ? file : sockets[1], buffers[through_file]);
        CHECK(memcmp(sent, buffers[through_file], BUFFER_BYTES) == 0);
        garbage_make(GC_MIB);
        if (round > 0)
            chain_check(*(struct link **)(buffers[!through_file] + 5000), 4096);
    }
    free(sent);
}

TEST(system_calls_write_to_the_heap_in_ordinary_mode) {
    read_into_old_buffers(GC_CYCLE_FULL);
}

TEST(system_calls_write_to_the_heap_in_generational_mode) {
    read_into_old_buffers(GC_CYCLE_MINOR);
}

TEST(system_calls_write_to_the_heap_in_incremental_mode) {
    read_into_old_buffers(GC_CYCLE_CONCURRENT);
}

TEST(the_full_frequency_spaces_the_full_collections) {
    setenv("GC_FULL_FREQUENCY", "3", 1);
    start_verified(GC_CYCLE_MINOR);
    garbage_until_collections(20);
    CHECK_EQ(cycles(GC_CYCLE_FULL), 5);
    CHECK_EQ(cycles(GC_CYCLE_MINOR), 15);
}

TEST(a_full_collection_can_cut_into_a_concurrent_cycle_anywhere) {
    setenv("GC_MIN_BYTES_ALLOCD", "1M", 1);
    setenv("GC_ALLOC_BUDGET_PERCENT", "20", 1);
    start_verified(GC_CYCLE_CONCURRENT);
    struct link *chain = chain_make(4 * GC_MIB);
    unsigned short seed[3] = {7, 7, 7};
    for (int i = 0; i < 100; i++) {
        if (i % 25 == 0)
            garbage_until_collections(1);
        garbage_make(GC_MIB);
        usleep((unsigned)nrand48(seed) % (100U << i % 8));
        gc_collect();
    }
    CHECK_GE(cycles(GC_CYCLE_CONCURRENT), 4);
    chain_check(chain, 4 * GC_MIB);
}

TEST(disabled_collection_also_holds_back_concurrent_cycles) {
    start_verified(GC_CYCLE_CONCURRENT);
    garbage_until_collections(1);
    GC_disable();
    uint64_t collections = gc_get_info().collections;
    garbage_make(100 * GC_MIB);
    CHECK_EQ(gc_get_info().collections, collections);
    GC_enable();
    garbage_until_collections(1);
}

TEST(the_ceiling_takes_a_long_pause_and_counts_it) {
    setenv("GC_MEMORY_LIMIT", "64M", 1);
    start_verified(GC_CYCLE_CONCURRENT);
    struct link *chain = chain_make(50 * GC_MIB);
    garbage_make(200 * GC_MIB);
    struct gc_info info = gc_get_info_and_history(&history);
    CHECK_GT(history.ceiling_pauses, 0);
    CHECK_GE(history.missed_pause_targets, history.ceiling_pauses / 2);
    CHECK_LT(info.heap_size - info.unmapped_bytes, 70 * GC_MIB);
    chain_check(chain, 50 * GC_MIB);
}

static void *volatile *holder;

// As when a thread is preempted between gc_realloc() and the store of its result.
static void *leave_dangling_pointers(void *unused) {
    holder = gc_alloc(100000);
    for (int i = 0; i < 10; i++)
        holder[i] = gc_alloc_atomic(100000);
    gc_collect();
    for (int i = 0; i < 10; i++)
        gc_realloc(holder[i], 8);
    garbage_make(GC_MIB);
    return unused;
}

TEST(the_verifier_accepts_a_pointer_to_what_realloc_has_just_freed) {
    start_verified(GC_CYCLE_MINOR);
    pthread_t thread; // One that has ended leaves no pointer in a register.
    CHECK_EQ(gc_thread_create(&thread, NULL, leave_dangling_pointers, NULL), 0);
    gc_thread_join(thread);
    garbage_until_collections(1);
    CHECK_EQ(cycles(GC_CYCLE_MINOR), 1);
    CHECK(GC_base(*holder) != NULL);
}

// Restarts the watch behind the back of the collector, which then knows nothing of the write.
static void hide_a_write(void) {
    start_verified(GC_CYCLE_MINOR);
    struct link *volatile *old = gc_alloc(100000);
    gc_collect();
    for (int i = 0; i < 1000; i++)
        old[i] = chain_make(64);
    gc_written_watch();
    stack_clear();
    garbage_until_collections(1);
    GC_reachable_here(old);
}

TEST(the_verifier_notices_a_missed_write) {
    struct check_outcome outcome = check_in_child(hide_a_write);
    if (strstr(outcome.output, "tracks no writes") != NULL)
        SKIP("this kernel tracks no writes");
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "GC_VERIFY: marking missed the object");
}
