// The heap: one reserved address range, and a flat table that says what each block of it holds.
#include "gc/heap.h"

#include <errno.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/bdwgc.h"
#include "gc/failure.h"
#include "gc/machine.h"
#include "gc/marks.h"
#include "gc/memory_limit.h"
#include "gc/mode.h"
#include "gc/pages.h"
#include "gc/prefault.h"
#include "gc/verify.h"

_Static_assert(GC_BLOCK_BYTES == CPP_HBLKSIZE && GC_GRANULE == GRANULE_BYTES, "BDWGC disagrees");
_Static_assert(GC_KIND_ATOMIC == PTRFREE && GC_KIND_SCANNED == NORMAL, "BDWGC disagrees");

#define HUGE_PAGE_BYTES (2 * GC_MIB)
// Below this, huge pages and prefaulting cost more in resident memory than they save in time.
#define LARGE_HEAP_BYTES (24 * GC_MIB)
#define LEAST_RESERVATION_BYTES (16 * GC_MIB)
#define MAX_TABLES 9

struct gc_heap gc_heap;

// Fixed at start-up.
static struct table {
    char *start;
    size_t bytes_per_block;
} tables[MAX_TABLES];
static size_t table_count;

// Under the allocator's lock.
static size_t committed_blocks;
static bool huge; // Whether huge pages are asked for.

// Room for swap and for gaps between large objects; but half of a limited address space.
static size_t wanted_reservation_bytes(void) {
    uint64_t bytes = gc_max(8 * gc_machine_physical_bytes(), 64 * GC_KIB * GC_MIB);
    uint64_t limit = gc_address_space_limit();
    return limit != 0 ? gc_min(bytes, limit / 2) : bytes;
}

static void reserve_range(void) {
    for (size_t bytes = wanted_reservation_bytes(); bytes >= LEAST_RESERVATION_BYTES; bytes /= 2) {
        char *start = gc_pages_reserve(bytes);
        if (start != NULL) {
            gc_heap.base = start + (-(uintptr_t)start & (HUGE_PAGE_BYTES - 1));
            gc_heap.reserved_bytes = (bytes / HUGE_PAGE_BYTES - 1) * HUGE_PAGE_BYTES;
            return;
        }
    }
    gc_fail("Cannot reserve address space for the heap; is `ulimit -v` too low?");
}

void *gc_heap_reserve_table(size_t bytes_per_block) {
    GC_ASSERT(table_count < MAX_TABLES);
    char *start = gc_pages_reserve(gc_heap.reserved_bytes / GC_BLOCK_BYTES * bytes_per_block);
    if (start == NULL || !gc_pages_commit(start, committed_blocks * bytes_per_block))
        gc_fail("Cannot map memory for the collector's tables: %s.", strerror(errno));
    tables[table_count++] = (struct table){start, bytes_per_block};
    return start;
}

void gc_heap_init(void) {
    reserve_range();
    if (RTS_CFG_GC_DISABLE_THP && !gc_pages_set_huge(gc_heap.base, gc_heap.reserved_bytes, false))
        gc_fail("gc_disable_thp is set, but the kernel refuses MADV_NOHUGEPAGE: %s.",
                strerror(errno));
    // The start stays empty: `base` is a root like any other variable, and would keep an object.
    gc_heap.blocks = committed_blocks = 64 * GC_KIB / GC_BLOCK_BYTES;
    gc_heap.table = gc_heap_reserve_table(sizeof(struct gc_block));
    gc_heap.root_blocks = gc_heap_reserve_table(1);
}

uint64_t gc_heap_mapped_bytes(void) {
    return GC_heapsize - GC_unmapped_bytes;
}

void gc_heap_review_huge_pages(void) {
    // Write tracking splits huge pages, and khugepaged would fill released ranges in again.
    // The barrier splits none, but incremental mode has no time to zero one.
    bool mode_allows =
        gc_mode == GC_MODE_ORDINARY || (RTS_CFG_WRITE_BARRIER && gc_mode == GC_MODE_GENERATIONAL);
    bool enabled = !RTS_CFG_GC_DISABLE_THP && mode_allows &&
                   gc_heap_mapped_bytes() >= LARGE_HEAP_BYTES &&
                   GC_unmapped_bytes <= gc_heap_mapped_bytes() / 8;
    if (enabled != huge)
        gc_pages_set_huge(gc_heap.base, gc_heap.reserved_bytes, enabled);
    huge = enabled;
}

bool gc_heap_commit_ahead(size_t bytes) {
    size_t count = bytes / GC_BLOCK_BYTES;
    if (count > gc_heap.reserved_bytes / GC_BLOCK_BYTES - gc_heap.blocks)
        return false;
    size_t first = committed_blocks;
    size_t end = gc_heap.blocks + count;
    if (end <= first)
        return true;
    if (!gc_pages_commit(gc_heap_address(first), (end - first) * GC_BLOCK_BYTES))
        return false;
    for (struct table *table = tables; table < tables + table_count; table++)
        if (!gc_pages_commit(table->start + first * table->bytes_per_block,
                             (end - first) * table->bytes_per_block))
            return false;
    committed_blocks = end;
    return true;
}

struct hblk *gc_hook_heap_memory(size_t bytes) {
    if (!gc_heap_commit_ahead(bytes))
        return NULL;
    char *start = gc_heap_address(gc_heap.blocks);
    gc_heap.blocks += bytes / GC_BLOCK_BYTES;
    return (struct hblk *)start;
}

static void set_block(size_t number, struct gc_block block) {
    // Pairs with the marker's load: it must not mark an object before the marks were cleared.
    atomic_store_explicit(&gc_heap.table[number], block, memory_order_release);
}

static uint8_t scan_flags(const hdr *header) {
    if (header->hb_descr == 0)
        return 0;
    int kind = header->hb_obj_kind;
    bool anywhere = kind == NORMAL || kind == UNCOLLECTABLE || kind == GC_RESCANNED_KIND ||
                    kind == GC_CLASS_KIND;
    return anywhere ? GC_BLOCK_POINTERS : GC_BLOCK_POINTERS | GC_BLOCK_DESCRIBED;
}

// A conservative pointer can lead the marker to a free object, whose class it then reads.
static struct gc_block clear_classes(size_t index, struct gc_block block) {
    char *start = gc_heap_address(index);
    size_t bytes = gc_block_object_bytes(block);
    for (size_t offset = 0; offset < GC_BLOCK_BYTES; offset += bytes)
        *(void **)(start + offset) = NULL;
    block.flags |= GC_BLOCK_DESCRIBED | GC_BLOCK_CLASSES;
    return block;
}

void gc_heap_prepare_class_block(size_t index) {
    struct gc_block block = gc_heap_block(index);
    GC_ASSERT(block.kind == GC_CLASS_KIND);
    if (!(block.flags & GC_BLOCK_CLASSES))
        set_block(index, clear_classes(index, block));
}

// Blocks of thread-local sizes are prepared by their holders, outside the allocator's lock.
static struct gc_block prepare_if_shared(size_t index, struct gc_block block) {
    bool is_local = block.granules != 0 && block.granules <= GC_LOCAL_GRANULES;
    return block.kind == GC_CLASS_KIND && !is_local ? clear_classes(index, block) : block;
}

void gc_hook_block_taken(hdr *header) {
    size_t number = gc_heap_block_of(header->hb_block);
    gc_marks_reset_block(number);
    header->hb_n_marks = 0;
    // Not in incremental mode: with one more CPU busy, other work stalls the program more often.
    if (gc_mode != GC_MODE_INCREMENTAL && GC_heapsize >= LARGE_HEAP_BYTES && GC_unmapped_bytes == 0)
        gc_prefault_beyond(number * GC_BLOCK_BYTES + header->hb_sz);
    if (IS_UNCOLLECTABLE(header->hb_obj_kind) || (header->hb_flags & MARK_UNCONDITIONALLY))
        gc_heap.root_blocks[number / 64] |= UINT64_C(1) << number % 64;

    struct gc_block block = {.kind = header->hb_obj_kind,
                             .flags = GC_BLOCK_USED | scan_flags(header)};
    if (header->hb_sz <= MAXOBJBYTES) {
        block.granules = (uint16_t)(header->hb_sz / GC_GRANULE);
        block.reciprocal = UINT32_MAX / (uint32_t)header->hb_sz + 1;
        set_block(number, prepare_if_shared(number, block));
        return;
    }
    uint32_t length = (uint32_t)OBJ_SZ_TO_BLOCKS(header->hb_sz);
    block.blocks = length;
    block = prepare_if_shared(number, block);
    set_block(number, block);
    block.flags |= GC_BLOCK_TAIL;
    for (block.blocks = 1; block.blocks < length; block.blocks++)
        set_block(number + block.blocks, block);
}

void gc_hook_block_freed(struct hblk *start) {
    size_t number = gc_heap_block_of(start);
    struct gc_block block = gc_heap_block(number);
    // Fresh memory also enters the heap by being freed; its entries are zero already.
    size_t length = block.granules != 0 ? 1 : block.blocks;
    // The sweep frees nothing that is marked, and does not run beside marking.
    bool by_program = gc_marks.marking != gc_marks.live ||
                      gc_marks_test(gc_marks.live, number * GC_BLOCK_GRANULES);
    for (size_t i = 0; i < length; i++) {
        set_block(number + i, (struct gc_block){.flags = 0});
        if (by_program)
            gc_verify_note_false_pointer(number + i);
    }
    gc_heap.root_blocks[number / 64] &= ~(UINT64_C(1) << number % 64);
}

size_t gc_heap_next_root_block(size_t block) {
    for (size_t end = gc_heap.blocks; block < end; block = (block | 63) + 1) {
        uint64_t rest = gc_heap.root_blocks[block / 64] >> block % 64;
        if (rest != 0)
            return block + (size_t)__builtin_ctzll(rest);
    }
    return SIZE_MAX;
}
