// What the patched BDWGC calls. Its private header includes this one, for its types.
// Unless noted, the caller holds the allocator's lock.
#pragma once

// collector.c; without the lock.
void gc_hook_before_init(void);
void gc_hook_after_init(void);

// heap.c
struct hblk *gc_hook_heap_memory(size_t bytes);
void gc_hook_block_taken(hdr *header);
void gc_hook_block_freed(struct hblk *start);

// marks.c
word gc_hook_is_marked(const hdr *header, word granule);
void gc_hook_set_mark(const hdr *header, word granule, GC_bool marked);
void gc_hook_set_all_marks(hdr *header);
unsigned gc_hook_count_marks(const hdr *header);

// marker.c; also from mark procedures, on any marker.
mse *gc_hook_mark_and_push(ptr_t candidate, mse *top, mse *limit);

// roots.c
mse *gc_hook_drain(mse *top);

// thread.c
void gc_hook_stop_world(void);
void gc_hook_start_world(void);
void gc_hook_wait_for_lock(void); // Returns with it.

// cycle.c
void gc_hook_begin_full_cycle(void);
GC_bool gc_hook_mark(ptr_t cold_frame);
void gc_hook_before_finalize(void);
void gc_hook_start_sweep(GC_bool report_leaks);
void gc_hook_end_cycle(void);

// sizing.c
GC_bool gc_hook_should_collect(void);
GC_bool gc_hook_shortage(word needed_blocks);

// cards.c; with or without the lock.
void gc_hook_dirty(const void *address);

// mode.c; without the lock.
int gc_hook_is_incremental(void);
void gc_hook_enable_incremental(void);

// alloc.c; without the lock.
void *gc_hook_malloc(size_t bytes, int kind);
void *gc_hook_out_of_memory(size_t bytes);
void gc_hook_free_moved(void *object, size_t bytes);
