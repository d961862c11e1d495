// Finds the marked objects that the program has written to.
//
// Blocks without marks are left unwatched, so allocation in them takes no faults. If marking
// reaches one later, it counts as written, like any page that is not watched.
//
// A region is busy if the program has lately written to it while it was watched. Busy regions are
// watched last and let go first, so that the program spends the least time taking faults.
#include "gc/written.h"

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/mode.h"
#include "gc/runs.h"
#include "gc/supply.h"

// A system call costs about as much as a scan of this gap, or as a few faults in the first.
#define WATCHED_GAP_BLOCKS (256 * GC_KIB / GC_BLOCK_BYTES)
#define SCANNED_GAP_BLOCKS (2 * GC_MIB / GC_BLOCK_BYTES)
// The kernel holds the address space's lock for a call. The program's mmap() spins on that lock for
// some microseconds, and then sleeps for far longer. In a pause nobody waits for it.
// A region is also what one page table maps, and so costs one interrupt of the program's CPUs.
#define REGION_BLOCKS (2 * GC_MIB / GC_BLOCK_BYTES)
#define LONGEST_PAUSED_RANGE_BLOCKS (32 * GC_MIB / GC_BLOCK_BYTES)
#define BUSY_CYCLES 2 // This one and the next.

struct range {
    uint32_t first;
    uint32_t end;
};

// Tables of the heap, so that the worst case fits.
static struct range *ranges; // Each within one region.
static size_t range_count;
// For each region, how many more cycles it counts as busy. Written by the background thread.
static uint8_t *busy_cycles;

struct rescan {
    struct gc_marker *marker;
    const char *from;
    const char *to;
    uint64_t bytes;
};

void gc_written_init(void) {
    if (ranges != NULL) // The child of a fork may start tracking anew.
        return;
    ranges = gc_heap_reserve_table(sizeof *ranges);
    busy_cycles = gc_heap_reserve_table(sizeof *busy_cycles);
}

static bool has_marks(const uint64_t *marks, size_t number, struct gc_block block) {
    if (block.granules != 0)
        return gc_marks_any(marks, number);
    size_t head = block.flags & GC_BLOCK_TAIL ? number - block.blocks : number;
    return gc_marks_test(marks, head * GC_BLOCK_GRANULES);
}

static bool has_marked_pointers(const uint64_t *marks, size_t number) {
    struct gc_block block = gc_heap_block(number);
    return (block.flags & GC_BLOCK_POINTERS) && has_marks(marks, number, block);
}

static bool is_mostly_free(struct range range) {
    size_t marked_granules = 0;
    for (size_t number = range.first; number < range.end; number++) {
        struct gc_block block = gc_heap_block(number);
        uint64_t bits[GC_BLOCK_MARK_WORDS];
        if (block.granules != 0)
            marked_granules +=
                (size_t)block.granules * gc_marks_read_block(gc_marks.marking, number, bits);
        else if (has_marks(gc_marks.marking, number, block))
            marked_granules += GC_BLOCK_GRANULES;
    }
    return marked_granules < (size_t)(range.end - range.first) * GC_BLOCK_GRANULES / 2;
}

static bool extends(struct range range, size_t block) {
    return block - range.end <= WATCHED_GAP_BLOCKS &&
           block / REGION_BLOCKS == range.first / REGION_BLOCKS;
}

void gc_written_survey(const uint64_t *marks) {
    range_count = 0;
    for (uint32_t block = 0, end = (uint32_t)gc_heap.blocks; block < end; block++) {
        if (!has_marked_pointers(marks, block))
            continue;
        if (range_count > 0 && extends(ranges[range_count - 1], block))
            ranges[range_count - 1].end = block + 1;
        else
            ranges[range_count++] = (struct range){block, block + 1};
    }
}

void gc_written_retire(void) {
    if (gc_tracker == NULL || gc_tracker->retire_writes == NULL)
        return;
    gc_tracker->retire_writes();
    gc_supply_dirty_held_blocks();
}

void gc_written_forget_retired(void) {
    if (gc_tracker->retire_writes != NULL)
        gc_tracker->watch_range(gc_heap.base, gc_heap_address(gc_heap.blocks), true);
}

void gc_written_watch(void) {
    if (gc_tracker->watch_range == NULL) {
        gc_tracker->watch_everything();
        return;
    }
    for (size_t i = 0; i < range_count; i++)
        gc_tracker->watch_range(gc_heap_address(ranges[i].first), gc_heap_address(ranges[i].end),
                                true);
}

static void unwatch_region(size_t region) {
    size_t end = gc_min((region + 1) * REGION_BLOCKS, gc_heap.blocks);
    gc_tracker->watch_range(gc_heap_address(region * REGION_BLOCKS), gc_heap_address(end), false);
}

void gc_written_unwatch(void) {
    if (gc_tracker->watch_range == NULL || gc_tracker->retire_writes != NULL)
        return;
    size_t regions = gc_divide_up(gc_heap.blocks, REGION_BLOCKS);
    for (size_t region = 0; region < regions; region++)
        if (busy_cycles[region] > 0)
            unwatch_region(region);
    for (size_t region = 0; region < regions; region++) {
        if (busy_cycles[region] > 0)
            busy_cycles[region]--;
        else
            unwatch_region(region);
    }
}

static void push_run(char *start, char *end, struct gc_block block, void *context) {
    struct rescan *rescan = context;
    gc_marker_push_objects(rescan->marker, start, end, block, rescan->from, rescan->to);
}

static void push_pages(char *start, char *end, void *context) {
    struct rescan *rescan = context;
    size_t end_block = gc_min(gc_heap_block_of(end - 1) + 1, gc_heap.blocks);
    for (size_t number = gc_heap_block_of(start); number < end_block; number++) {
        struct gc_block block = gc_heap_block(number);
        if (!has_marked_pointers(gc_marks.marking, number))
            continue;
        char *first = gc_heap_address(number);
        rescan->from = start > first ? start : first;
        rescan->to = end < first + GC_BLOCK_BYTES ? end : first + GC_BLOCK_BYTES;
        rescan->bytes += (uint64_t)(rescan->to - rescan->from);
        size_t head = block.flags & GC_BLOCK_TAIL ? number - block.blocks : number;
        gc_runs_visit_marked(gc_marks.marking, head, push_run, rescan);
        // A large typed object can only be pushed whole, and once is enough.
        if ((block.flags & (GC_BLOCK_DESCRIBED | GC_BLOCK_CLASSES)) == GC_BLOCK_DESCRIBED &&
            block.granules == 0)
            number = gc_max(number, head + gc_heap_block(head).blocks - 1);
    }
}

// Returns the bytes that were written.
static uint64_t push_range(struct range range, bool watch, struct gc_marker *marker) {
    struct rescan rescan = {.marker = marker};
    gc_tracker->find_written(gc_heap_address(range.first), gc_heap_address(range.end), watch,
                             push_pages, &rescan);
    return rescan.bytes;
}

static bool joins(struct range range, struct range next) {
    return next.first - range.end <= SCANNED_GAP_BLOCKS &&
           next.end - range.first <= LONGEST_PAUSED_RANGE_BLOCKS;
}

static bool take_ranges(struct gc_written_scan *scan, struct range *joined) {
    for (size_t first = scan->position; first < range_count;) {
        size_t next = first + 1;
        *joined = ranges[first];
        while (next < range_count && joins(*joined, ranges[next]))
            joined->end = ranges[next++].end;
        if (atomic_compare_exchange_weak(&scan->position, &first, next))
            return true;
    }
    return false;
}

bool gc_written_push(struct gc_written_scan *scan, struct gc_marker *marker) {
    for (struct range range; gc_now_ns() < scan->deadline_ns && take_ranges(scan, &range);)
        scan->written_bytes += push_range(range, false, marker);
    return scan->position == range_count;
}

bool gc_written_push_and_watch(struct gc_written_scan *scan, struct gc_marker *marker) {
    // Twice through the ranges: for the quiet regions, and then for the busy ones.
    while (scan->position < 2 * range_count && gc_now_ns() < scan->deadline_ns) {
        size_t position = scan->position++;
        struct range range = ranges[position % range_count];
        uint8_t *busy = &busy_cycles[range.first / REGION_BLOCKS];
        if ((*busy > 0) != (position >= range_count))
            continue;
        bool watch = !scan->spares_free_ranges || !is_mostly_free(range);
        uint64_t bytes = push_range(range, watch, marker);
        scan->written_bytes += bytes;
        if (bytes > 0 && scan->notes_busy_regions)
            *busy = BUSY_CYCLES;
    }
    return scan->position == 2 * range_count;
}
