// BDWGC's internals, for gc/ only. It is compiled with STATIC empty, so its file-level functions
// and variables link without a patch.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <private/gc_pmark.h>
#include <private/pthread_support.h>

#include <gc_inline.h>

// alloc.c
extern GC_bool GC_disable_automatic_collection;
extern word GC_max_heapsize;
GC_bool GC_stopped_mark(GC_stop_func should_abandon);
void GC_finish_collection(void);

// allchblk.c. The length of GC_hblkfreelist, whose last list holds the longest runs of blocks.
#define GC_BLOCK_FREE_LISTS 61
struct hblk *GC_allochblk_nth(size_t bytes, int kind, unsigned flags, int list, int may_split);
struct hblk *GC_free_block_ending_at(struct hblk *block);
void GC_remove_from_fl_at(hdr *header, int list);
void GC_add_to_fl(struct hblk *block, hdr *header);

// malloc.c, mark.c and reclaim.c
GC_bool GC_alloc_reclaim_list(struct obj_kind *kind);
void GC_push_unconditionally(struct hblk *block, hdr *header);
void GC_reclaim_block(struct hblk *block, word report_leaks);
