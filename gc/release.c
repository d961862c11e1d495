// Gives free blocks back to the system, and takes them into use again.
//
// BDWGC would keep a released run on its free lists, and might pick it while resident blocks are
// free. Here it keeps its header, flagged as unmapped, but moves to a list of ours. The heap is
// then really smaller until the pacer grows it.
#include "gc/release.h"

#include "gc/arithmetic.h"
#include "gc/bdwgc.h"
#include "gc/heap.h"
#include "gc/pages.h"

// Linked through hb_next and hb_prev. Hidden, or the marker would blacklist the block.
static GC_hidden_pointer first_released = ~(GC_hidden_pointer)0;

static struct hblk *first_run(void) {
    return GC_REVEAL_POINTER(first_released);
}

static void link_run(struct hblk *run, hdr *header) {
    header->hb_flags = FREE_BLK | WAS_UNMAPPED;
    header->hb_prev = NULL;
    header->hb_next = first_run();
    if (header->hb_next != NULL)
        HDR(header->hb_next)->hb_prev = run;
    first_released = GC_HIDE_POINTER(run);
}

static void unlink_run(const hdr *header) {
    if (header->hb_prev != NULL)
        HDR(header->hb_prev)->hb_next = header->hb_next;
    else
        first_released = GC_HIDE_POINTER(header->hb_next);
    if (header->hb_next != NULL)
        HDR(header->hb_next)->hb_prev = header->hb_prev;
}

static bool is_released(const hdr *header) {
    return !IS_FORWARDING_ADDR_OR_NIL(header) && (header->hb_flags & WAS_UNMAPPED);
}

// Cuts an unlisted run after `bytes`, and returns the rest; NULL if it stays whole.
static struct hblk *split_run(struct hblk *run, hdr *header, size_t bytes) {
    struct hblk *rest = run + bytes / HBLKSIZE;
    hdr *rest_header = bytes < header->hb_sz ? GC_install_header(rest) : NULL;
    if (rest_header == NULL)
        return NULL;
    rest_header->hb_sz = header->hb_sz - bytes;
    rest_header->hb_flags = 0;
    header->hb_sz = bytes;
    return rest;
}

// Neighbours merge, so that a large object can reuse them.
static void add_released(struct hblk *run, hdr *header) {
    struct hblk *above = run + header->hb_sz / HBLKSIZE;
    if (is_released(HDR(above))) {
        unlink_run(HDR(above));
        header->hb_sz += HDR(above)->hb_sz;
        GC_remove_header(above);
    }
    struct hblk *below = GC_free_block_ending_at(run);
    if (below != NULL && is_released(HDR(below))) {
        HDR(below)->hb_sz += header->hb_sz;
        GC_remove_header(run);
    } else {
        link_run(run, header);
    }
}

uint64_t gc_release_run(uint64_t bytes) {
    int list = GC_BLOCK_FREE_LISTS - 1;
    while (list > 0 && GC_hblkfreelist[list] == NULL)
        list--;
    struct hblk *run = GC_hblkfreelist[list];
    bytes -= bytes % HBLKSIZE;
    if (run == NULL || bytes == 0)
        return 0;
    hdr *header = HDR(run);
    GC_remove_from_fl_at(header, list);
    // The top goes, because allocation takes from the bottom.
    struct hblk *top = header->hb_sz > bytes ? split_run(run, header, header->hb_sz - bytes) : NULL;
    if (top != NULL) {
        GC_add_to_fl(run, header);
        run = top;
        header = HDR(top);
    }
    bytes = header->hb_sz;
    gc_pages_release(run, bytes);
    GC_unmapped_bytes += bytes;
    add_released(run, header);
    return bytes;
}

// Returns the bytes taken from the start of the run.
static uint64_t take_back(struct hblk *run, uint64_t bytes) {
    hdr *header = HDR(run);
    unlink_run(header);
    struct hblk *rest = split_run(run, header, gc_divide_up(bytes, HBLKSIZE) * HBLKSIZE);
    if (rest != NULL)
        link_run(rest, HDR(rest));
    bytes = header->hb_sz;
    header->hb_flags = 0;
    GC_unmapped_bytes -= bytes;
    GC_large_free_bytes -= bytes; // It was counted as free all along, and is about to be again.
    GC_freehblk(run);
    return bytes;
}

uint64_t gc_release_undo(uint64_t bytes, uint64_t contiguous_bytes) {
    struct hblk *run = first_run();
    while (run != NULL && HDR(run)->hb_sz < contiguous_bytes)
        run = HDR(run)->hb_next;
    uint64_t taken = 0;
    for (; run != NULL && taken < bytes; run = first_run())
        taken += take_back(run, bytes - taken);
    return taken;
}
