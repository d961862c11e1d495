// Gives the roots to the main marker. BDWGC finds those outside the heap, on a stack of its own.
#include "gc/roots.h"

#include "gc/arithmetic.h"
#include "gc/barrier.h"
#include "gc/cards.h"
#include "gc/cleanup_order.h"
#include "gc/clock.h"
#include "gc/mark_pool.h"
#include "gc/runs.h"

static struct gc_marked_bytes uncollectable_bytes;
static uint64_t static_bytes;

static bool is_static_data(const char *address) {
    for (int i = 0; i < n_root_sets; i++)
        if (address >= GC_static_roots[i].r_start && address < GC_static_roots[i].r_end)
            return true;
    return false;
}

// Empties BDWGC's stack, and returns the bytes that it held outside the heap.
static uint64_t take_bdwgc_stack(bool scan_now) {
    uint64_t outside_bytes = 0;
    for (; GC_mark_stack_top >= GC_mark_stack; GC_mark_stack_top--) {
        char *start = GC_mark_stack_top->mse_start;
        word descriptor = GC_mark_stack_top->mse_descr.w;
        bool outside = (word)start - (word)gc_heap.base >= gc_heap.reserved_bytes;
        outside_bytes += outside ? descriptor : 0;
        if (outside && gc_barrier_is_active() && !is_static_data(start))
            gc_cards_dirty_referenced(start, descriptor);
        if (outside && scan_now)
            gc_marker_scan_now(gc_main_marker, start, descriptor);
        else
            gc_marker_push(gc_main_marker, start, descriptor);
    }
    return outside_bytes;
}

mse *gc_hook_drain(mse *top) {
    GC_mark_stack_top = top;
    take_bdwgc_stack(false);
    gc_pool_drain(gc_main_marker, (struct gc_drain){1, false, GC_NEVER});
    return GC_mark_stack_top;
}

static void push_uncollectable_run(char *start, char *end, struct gc_block block, void *unused) {
    (void)unused;
    if (block.flags & GC_BLOCK_POINTERS)
        uncollectable_bytes.scanned += (uint64_t)(end - start);
    else
        uncollectable_bytes.atomic += (uint64_t)(end - start);
    gc_marker_push_objects(gc_main_marker, start, end, block, start, end);
}

static void push_root_block(size_t block) {
    if (IS_UNCOLLECTABLE(gc_heap_block(block).kind)) {
        if (gc_marks.marking != gc_marks.live)
            gc_marks_copy_block(gc_marks.marking, gc_marks.live, block);
        gc_runs_visit_marked(gc_marks.live, block, push_uncollectable_run, NULL);
    } else {
        struct hblk *start = (struct hblk *)gc_heap_address(block);
        GC_push_unconditionally(start, HDR(start));
        take_bdwgc_stack(false);
    }
}

void gc_roots_push(ptr_t cold_frame, bool scan_now) {
    uncollectable_bytes = (struct gc_marked_bytes){0, 0};
    for (size_t block = gc_heap_next_root_block(0); block != SIZE_MAX;
         block = gc_heap_next_root_block(block + 1))
        push_root_block(block);
    gc_cleanup_push_roots();
    // A program's own kinds keep their free lists in the heap. BDWGC marks those only in the live
    // table.
    gc_marker_scan_now(gc_main_marker, (const char *)GC_obj_kinds,
                       GC_n_kinds * sizeof *GC_obj_kinds);
    GC_push_roots(TRUE, cold_frame);
    static_bytes = gc_excess(take_bdwgc_stack(scan_now), GC_total_stacksize);
}

void gc_roots_clear_other_marks(void) {
    size_t first = 0;
    for (size_t block = gc_heap_next_root_block(0); block != SIZE_MAX;
         block = gc_heap_next_root_block(block + 1)) {
        if (IS_UNCOLLECTABLE(gc_heap_block(block).kind)) {
            gc_marks_clear(gc_marks.live, first, block);
            first = block + 1;
        }
    }
    gc_marks_clear(gc_marks.live, first, gc_heap.blocks);
}

struct gc_marked_bytes gc_roots_uncollectable_bytes(void) {
    return uncollectable_bytes;
}

uint64_t gc_roots_static_bytes(void) {
    return static_bytes;
}
