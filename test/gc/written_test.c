// Which pages are watched, and in what order.
#include <sys/resource.h>

#include <gc.h>

#include "gc/alloc.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/written.h"
#include "test/check.h"
#include "test/gc/garbage.h"

#define ARRAY_BYTES (8 * GC_MIB)
#define SURVIVORS 4000
#define CHAIN_BYTES 64

// Generational mode has no background thread, so the test is alone with the tracker.
static void start(void) {
    start_verified(GC_CYCLE_MINOR);
    if (GC_get_actual_vdb() != GC_VDB_UFFDWP)
        SKIP("this kernel cannot watch a range");
}

// Writes to both ends of the array, or only to its start, and returns the half that is pushed last.
static size_t last_half_scanned(char *array, bool both_ends) {
    gc_written_watch();
    array[0]++;
    if (both_ends)
        array[ARRAY_BYTES - 1]++;
    struct gc_marker *marker = gc_marker_create();
    struct gc_written_scan scan = {.deadline_ns = GC_NEVER, .notes_busy_regions = !both_ends};
    CHECK(gc_written_push_and_watch(&scan, marker));
    CHECK_EQ(marker->depth, both_ends ? 2 : 1);
    size_t offset = (size_t)(marker->stack[marker->depth - 1].mse_start - array);
    gc_marker_destroy(marker);
    return offset / (ARRAY_BYTES / 2);
}

TEST(a_busy_region_is_scanned_last_in_this_cycle_and_the_next) {
    start();
    char *array = gc_alloc(ARRAY_BYTES);
    gc_collect();
    CHECK_EQ(last_half_scanned(array, true), 1);
    CHECK_EQ(last_half_scanned(array, false), 0);
    CHECK_EQ(last_half_scanned(array, true), 0);
    gc_written_unwatch();
    CHECK_EQ(last_half_scanned(array, true), 0);
    gc_written_unwatch();
    CHECK_EQ(last_half_scanned(array, true), 1);
}

static long page_faults(void) {
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_minflt;
}

static void check_and_replace_some(struct link **survivors) {
    for (size_t i = 0; i < SURVIVORS; i++) {
        chain_check(survivors[i]->next, CHAIN_BYTES);
        if (i % 100 == 0)
            survivors[i]->next = chain_make(CHAIN_BYTES);
    }
}

TEST(allocation_among_few_survivors_takes_few_faults_and_loses_no_write) {
    start();
    struct link **survivors = gc_alloc(SURVIVORS * sizeof *survivors);
    for (size_t i = 0; i < SURVIVORS; i++) {
        survivors[i] = chain_make(CHAIN_BYTES);
        survivors[i]->next = chain_make(CHAIN_BYTES);
        garbage_make(2 * GC_KIB);
    }
    gc_collect();
    long faults_before = 0;
    for (int round = 0; round < 10; round++) {
        if (round == 4) // The heap has its size by then.
            faults_before = page_faults();
        check_and_replace_some(survivors);
        garbage_until_collections(1);
    }
    check_and_replace_some(survivors);
    // To watch the survivors' pages would take about 2,000 faults in each round.
    CHECK_LT(page_faults() - faults_before, 2000);
}
