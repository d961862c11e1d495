// The heap against the memory that there is: limits, giving pages back, and running out.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gc.h>

#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/history.h"
#include "gc/info.h"
#include "test/check.h"
#include "test/gc/garbage.h"

#define CHAINS 500

static struct link *volatile chains[CHAINS];

// In many chains, so that a stale pointer keeps little.
static void keep_mib(size_t count) {
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = i >= count ? NULL : chains[i] != NULL ? chains[i] : chain_make(GC_MIB);
}

static int is_small(void) {
    return resident_bytes() < 50 * GC_MIB;
}

static int never(void) {
    return 0;
}

static void check_idle_release(void) {
    gc_init();
    keep_mib(500);
    CHECK_GT(resident_bytes(), 500 * GC_MIB);
    keep_mib(0);
    housekeep_until(is_small, 30);
    CHECK(is_small());
    uint64_t collections = gc_get_info().collections;
    housekeep_until(never, 4);
    CHECK_EQ(gc_get_info().collections, collections);
    keep_mib(50);
    chain_check(chains[49], GC_MIB);
}

TEST(an_idle_program_gives_back_a_dropped_burst) {
    check_idle_release();
}

TEST(an_idle_program_gives_it_back_in_incremental_mode) {
    setenv("GC_ENABLE_INCREMENTAL", "1", 1);
    check_idle_release();
}

static int allocate_some(void) {
    garbage_make(100 * GC_KIB);
    return 0;
}

TEST(the_clock_leaves_a_steadily_allocating_program_alone) {
    gc_init();
    keep_mib(100);
    gc_collect();
    uint64_t collections = gc_get_info().collections;
    housekeep_until(allocate_some, 5);
    CHECK_EQ(gc_get_info().collections, collections);
}

TEST(released_pages_are_used_before_the_heap_grows) {
    gc_init();
    uint64_t first_size = 0;
    for (int round = 0; round < 6; round++) {
        keep_mib(40);
        memset(gc_alloc_atomic(30 * GC_MIB), 1, 30 * GC_MIB);
        keep_mib(0);
        stack_clear();
        gc_collect_and_release();
        struct gc_info info = gc_get_info();
        CHECK_EQ(info.unmapped_bytes, info.free_bytes);
        CHECK_LT(resident_bytes(), info.heap_size - info.unmapped_bytes + 16 * GC_MIB);
        first_size = round == 0 ? info.heap_size : first_size;
        CHECK_LE(info.heap_size, 2 * first_size);
    }
}

// Survivors are spread over all blocks of one size, while another size keeps needing empty ones.
TEST(scattered_survivors_do_not_ratchet_the_heap_up) {
    setenv("GC_MEMORY_LIMIT", "140M", 1);
    gc_init();
    enum { KEPT = 100 * 1024 };
    void **kept = gc_alloc(KEPT * sizeof *kept);
    for (size_t i = 0; i < KEPT; i++) {
        for (int garbage = 0; garbage <= 10; garbage++)
            kept[i] = gc_alloc_atomic(1000);
        garbage_make(256);
    }
    struct gc_info info = gc_get_info();
    CHECK_LT(info.heap_size - info.unmapped_bytes, 130 * GC_MIB);
    GC_reachable_here(kept);
}

static const char *const mock_directories[] = {"proc", "proc/self", "sys", "sys/fs",
                                               "sys/fs/cgroup"};
static const char *const mock_files[] = {"proc/self/cgroup", "sys/fs/cgroup/memory.max"};
static char mock_root[] = "/tmp/cgroup-XXXXXX";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void remove_mock(void) {
    for (size_t i = 0; i < 2; i++)
        unlink(mock_files[i]);
    for (size_t i = 5; i-- > 0;)
        rmdir(mock_directories[i]);
    rmdir(mock_root);
}

static int follows_the_limit(void) {
    return gc_get_info().memory_limit == 256 * GC_MIB && resident_bytes() < 256 * GC_MIB;
}

TEST(a_lowered_cgroup_limit_is_followed) {
    CHECK(mkdtemp(mock_root) != NULL && chdir(mock_root) == 0);
    atexit(remove_mock);
    for (size_t i = 0; i < 5; i++)
        mkdir(mock_directories[i], 0700);
    write_file(mock_files[0], "0::/\n");
    write_file(mock_files[1], "1073741824\n");
    setenv("GC_SYSTEM_ROOT", mock_root, 1);
    gc_init();
    keep_mib(100);
    garbage_until_collections(3);
    CHECK_EQ(gc_get_info().memory_limit, 1024 * GC_MIB);
    CHECK_GT(resident_bytes(), 300 * GC_MIB);

    write_file(mock_files[1], "268435456\n");
    housekeep_until(follows_the_limit, 10);
    CHECK(follows_the_limit());
    garbage_until_collections(3);
    CHECK(follows_the_limit());
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

static void leak_past_the_limit(void) {
    setenv("GC_MEMORY_LIMIT", "64M", 1);
    gc_init();
    keep_mib(80);
    static struct gc_history history;
    gc_get_info_and_history(&history);
    CHECK_GT(history.cycles_by_rule[GC_BUDGET_FLOOR], 1);
}

TEST(a_leak_gets_one_warning_and_shows_in_the_history) {
    struct check_outcome outcome = check_in_child(leak_past_the_limit);
    CHECK_EQ(outcome.status, 0);
    CHECK_EQ(occurrences(outcome.output, "WARNING"), 1);
    CHECK_CONTAINS(outcome.output, "near the memory limit (64 MiB, from the explicit limit)");
}

static void *grow_for_ever(void *unused) {
    for (struct link *volatile chain = NULL;;) {
        struct link *link = gc_alloc(sizeof *link);
        link->next = chain;
        chain = link;
    }
    return unused;
}

static void add_to_report(void) {
    fputs("  And more\n", stderr);
}

static void run_out_on_three_threads(void) {
    gc_init();
    gc_set_out_of_memory(add_to_report);
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        gc_thread_create(&thread, NULL, grow_for_ever, NULL);
    grow_for_ever(NULL);
}

static void check_report(void (*run_out)(void), const char *cause) {
    struct check_outcome outcome = check_in_child(run_out);
    CHECK_EQ(outcome.status, 1);
    CHECK_EQ(occurrences(outcome.output, "Out of memory"), 1);
    CHECK_CONTAINS(outcome.output, "Live data:");
    CHECK_CONTAINS(outcome.output, "% of CPU time");
    CHECK_CONTAINS(outcome.output, cause);
}

TEST(the_maximum_heap_size_ends_in_one_report) {
    setenv("GC_MAXIMUM_HEAP_SIZE", "64M", 1);
    check_report(run_out_on_three_threads, "64.0 MiB, from GC_MAXIMUM_HEAP_SIZE");
    check_report(run_out_on_three_threads, "And more");
    setenv("GC_ENABLE_INCREMENTAL", "1", 1);
    check_report(run_out_on_three_threads, "64.0 MiB, from GC_MAXIMUM_HEAP_SIZE");
}

static void run_out_of_address_space(void) {
    setrlimit(RLIMIT_AS, &(struct rlimit){600 * GC_MIB, 600 * GC_MIB});
    run_out_on_three_threads();
}

TEST(a_limited_address_space_ends_in_one_report) {
    SKIP_IF_EMULATED("QEMU ignores a limit on the address space, which would bind it too");
    check_report(run_out_of_address_space, "600.0 MiB, from ulimit -v");
}

static size_t absurd_bytes;

static void allocate_absurdly(void) {
    gc_init();
    gc_alloc(absurd_bytes);
}

TEST(an_absurd_size_ends_in_the_same_report) {
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 20, SIZE_MAX / 2, (size_t)1 << 46};
    for (size_t i = 0; i < 4; i++) {
        absurd_bytes = sizes[i];
        check_report(allocate_absurdly, "cannot allocate");
    }
}

TEST(garbage_fits_in_a_heap_that_live_data_nearly_fills) {
    setenv("GC_MAXIMUM_HEAP_SIZE", "64M", 1);
    gc_init();
    keep_mib(58);
    garbage_make(200 * GC_MIB);
    CHECK_LE(gc_get_info().heap_size, 64 * GC_MIB);
}
