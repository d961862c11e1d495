// Sorts the blocks after marking. Objects are not touched until a thread allocates among them.
#include "gc/sweep.h"

#include <string.h>

#include "gc/arithmetic.h"
#include "gc/bdwgc.h"
#include "gc/clock.h"
#include "gc/marks.h"

#define SLICE_BLOCKS 256

// The blocks below this one are still to do. Downwards, because BDWGC finds the free run above a
// block at once but searches for the one below.
static size_t unswept_blocks;
static bool reporting_leaks;
static uint64_t total_ns;

void gc_sweep_begin(bool report_leaks) {
    unswept_blocks = gc_heap.blocks;
    reporting_leaks = report_leaks;
}

void gc_sweep_abandon(void) {
    unswept_blocks = 0;
    for (unsigned kind = 0; kind < GC_n_kinds; kind++)
        if (GC_obj_kinds[kind].ok_reclaim_list != NULL)
            memset(GC_obj_kinds[kind].ok_reclaim_list, 0,
                   (MAXOBJGRANULES + 1) * sizeof(struct hblk *));
}

static void sweep_block(size_t number) {
    struct hblk *block = (struct hblk *)gc_heap_address(number);
    hdr *header = HDR(block);
    header->hb_n_marks = gc_hook_count_marks(header);
    // A block that was taken, or held by a thread, since marking has live objects without marks.
    if (header->hb_last_reclaimed != (unsigned short)GC_gc_no)
        GC_reclaim_block(block, reporting_leaks);
}

bool gc_sweep_slice(void) {
    if (unswept_blocks == 0)
        return false;
    uint64_t start_ns = gc_now_ns();
    for (size_t end = gc_excess(unswept_blocks, SLICE_BLOCKS); unswept_blocks > end;) {
        struct gc_block block = gc_heap_block(--unswept_blocks);
        if (block.flags & GC_BLOCK_TAIL)
            unswept_blocks -= block.blocks;
        if (block.flags & GC_BLOCK_USED)
            sweep_block(unswept_blocks);
    }
    total_ns += gc_now_ns() - start_ns;
    return true;
}

void gc_sweep_finish(void) {
    while (gc_sweep_slice()) {
    }
}

uint64_t gc_sweep_total_ns(void) {
    return total_ns;
}
