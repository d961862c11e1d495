// Keeps each thread's runs of free objects filled from blocks that it holds alone.
//
// A thread takes blocks under the allocator's lock, each with a copy of its marks in the header
// field that BDWGC no longer uses. From then on it needs nothing shared: the unmarked objects of
// the copy are its to hand out, one run after another, however many collections pass.
#include "gc/supply.h"

#include "gc/arithmetic.h"
#include "gc/barrier.h"
#include "gc/concurrent.h"
#include "gc/settings.h"
#include "gc/sizing.h"
#include "gc/sweep.h"

// The holes among smaller objects lie close enough together for the processor to follow.
#define LEAST_PREFETCHED_GRANULES 16
#define PREFETCHED_HOLE_BYTES 1024

_Static_assert(sizeof((hdr *)0)->hb_marks >= GC_BLOCK_MARK_WORDS * sizeof(uint64_t), "no room");

static hdr *next_held(const hdr *header) {
    return (hdr *)header->hb_prev;
}

static void set_blocks(struct gc_supply *supply, hdr *first) {
    // Pairs with the stop of this thread: the last object of the old block is already handed out.
    atomic_store_explicit(&supply->blocks, first, memory_order_release);
    supply->walk = gc_run_walk_none();
}

// In one loop, where the cache misses overlap.
static void prefetch_holes(hdr *header, struct gc_run_walk walk) {
    for (struct gc_span hole; gc_run_walk_next(&walk, gc_supply_marks(header), &hole);) {
        // The processor follows a longer hole by itself.
        size_t end = gc_min(hole.end, hole.start + PREFETCHED_HOLE_BYTES);
        for (size_t line = hole.start; line < end; line += GC_CACHE_LINE_BYTES)
            gc_heap_prefetch(header->hb_block->hb_body + line);
    }
}

// Lets go of the sizes that the thread has not refilled since the collection before the last.
static void drop_stale_supplies(struct gc_thread *thread) {
    thread->checked_supplies_in = GC_gc_no;
    for (size_t kind = 0; kind < GC_LOCAL_KINDS; kind++) {
        for (size_t i = 0; i < GC_LOCAL_GRANULES; i++) {
            struct gc_supply *supply = &thread->supplies[kind][i];
            if (supply->blocks != NULL && supply->refilled_in + 1 < GC_gc_no) {
                gc_runs[kind][i] = (struct gc_run){0, 0};
                set_blocks(supply, NULL);
            }
        }
    }
}

// As GC_allochblk(), which would make a call for each empty list.
static struct hblk *take_empty_block(enum gc_kind kind, size_t granules) {
    struct hblk *block = NULL;
    for (int list = 1; block == NULL && list < GC_BLOCK_FREE_LISTS; list++)
        if (GC_hblkfreelist[list] != NULL)
            block = GC_allochblk_nth(granules * GC_GRANULE, gc_get_bdwgc_kind(kind), 0, list, TRUE);
    return block;
}

// New objects are initialized without the write barrier; see gc/cards.c.
static void dirty_block(const hdr *header) {
    if (header->hb_descr != 0)
        gc_record_range(header->hb_block, GC_BLOCK_BYTES);
}

// A block with free objects of this size: a swept one before an empty one.
static hdr *take_block(enum gc_kind kind, size_t granules) {
    struct hblk **swept = &GC_obj_kinds[gc_get_bdwgc_kind(kind)].ok_reclaim_list[granules];
    struct hblk *block = *swept != NULL ? *swept : take_empty_block(kind, granules);
    if (block == NULL)
        return NULL;
    hdr *header = HDR(block);
    if (block == *swept && (*swept = header->hb_next) != NULL) {
        __builtin_prefetch(HDR(*swept));
        gc_marks_prefetch(gc_marks.live, gc_heap_block_of(*swept) * GC_BLOCK_BYTES);
    }
    size_t marked =
        gc_marks_read_block(gc_marks.live, gc_heap_block_of(block), gc_supply_marks(header));
    GC_bytes_allocd += (GC_BLOCK_GRANULES / granules - marked) * granules * GC_GRANULE;
    if (gc_marks.marking != gc_marks.live)
        dirty_block(header);
    return header;
}

// Returns the bytes taken.
static uint64_t refill(struct gc_thread *thread, enum gc_kind kind, size_t granules) {
    if (GC_obj_kinds[gc_get_bdwgc_kind(kind)].ok_freelist[granules] != NULL)
        return 0;
    if (!gc_sweep_slice() &&
        GC_obj_kinds[gc_get_bdwgc_kind(kind)].ok_reclaim_list[granules] == NULL &&
        gc_sizing_spare_empty_blocks())
        gc_sweep_slice();
    hdr *first = NULL;
    while ((first = take_block(kind, granules)) == NULL)
        if (!gc_hook_shortage(1))
            return 0;
    if (thread->checked_supplies_in != GC_gc_no)
        drop_stale_supplies(thread);

    // Doubling, so that a size in rare use holds one block.
    struct gc_supply *supply = &thread->supplies[kind][granules - 1];
    uint64_t doubled = supply->refilled_in == GC_gc_no ? 2 * (uint64_t)supply->refill_blocks : 0;
    supply->refill_blocks =
        (uint32_t)gc_min(gc_max(doubled, 1), gc_settings.thread_local_refill_blocks);
    supply->refilled_in = GC_gc_no;

    uint64_t taken = 1;
    hdr *last = first;
    for (hdr *more; taken < supply->refill_blocks && (more = take_block(kind, granules)); taken++) {
        last->hb_prev = (struct hblk *)more;
        last = more;
    }
    last->hb_prev = NULL;
    set_blocks(supply, first);
    return taken * GC_BLOCK_BYTES;
}

// Whether a held block had no marks when it was taken. Before its walk starts.
static bool is_empty(hdr *header) {
    uint64_t marks = 0;
    for (size_t i = 0; i < GC_BLOCK_MARK_WORDS; i++)
        marks |= gc_supply_marks(header)[i];
    return marks == 0;
}

bool gc_supply_next_block(struct gc_thread *thread, enum gc_kind kind, size_t granules) {
    struct gc_supply *supply = &thread->supplies[kind][granules - 1];
    if (!gc_settings.no_thread_local_warmup && supply->warmup_bytes < GC_BLOCK_BYTES) {
        supply->warmup_bytes += (uint32_t)(granules * GC_GRANULE);
        return false;
    }
    if (supply->blocks != NULL)
        set_blocks(supply, next_held(supply->blocks));
    if (supply->blocks == NULL) {
        gc_lock();
        uint64_t bytes = refill(thread, kind, granules);
        gc_unlock();
        if (bytes == 0)
            return false;
        gc_concurrent_pace(bytes);
    }
    hdr *header = supply->blocks;
    if (kind == GC_KIND_CLASS && is_empty(header))
        gc_heap_prepare_class_block(gc_heap_block_of(header->hb_block));
    supply->walk = gc_run_walk_start(gc_supply_marks(supply->blocks), granules, false);
    if (granules >= LEAST_PREFETCHED_GRANULES)
        prefetch_holes(supply->blocks, supply->walk);
    return true;
}

static void visit_held_blocks(void (*visit)(hdr *header, void *context), void *context) {
    for (struct gc_thread *thread = gc_threads(); thread != NULL; thread = thread->next)
        for (size_t kind = 0; kind < GC_LOCAL_KINDS; kind++)
            for (size_t i = 0; i < GC_LOCAL_GRANULES; i++)
                for (hdr *header = thread->supplies[kind][i].blocks; header != NULL;
                     header = next_held(header))
                    visit(header, context);
}

static void exempt_from_sweep(hdr *header, void *unused_bytes) {
    header->hb_last_reclaimed = (unsigned short)(GC_gc_no + 1);
    *(uint64_t *)unused_bytes += GC_BLOCK_BYTES - gc_hook_count_marks(header) * header->hb_sz;
}

uint64_t gc_supply_exempt_from_sweep(void) {
    uint64_t unused_bytes = 0;
    visit_held_blocks(exempt_from_sweep, &unused_bytes);
    return unused_bytes;
}

static void dirty_held_block(hdr *header, void *unused) {
    (void)unused;
    dirty_block(header);
}

void gc_supply_dirty_held_blocks(void) {
    visit_held_blocks(dirty_held_block, NULL);
}
