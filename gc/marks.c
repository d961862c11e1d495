// The marks, in a table beside the heap.
#include "gc/marks.h"

#include <string.h>

#include "gc/bdwgc.h"
#include "gc/verify.h"

#define TABLE_WORDS_PER_BLOCK (GC_MARKS_BYTES_PER_BLOCK / sizeof(uint64_t))

struct gc_mark_tables gc_marks;

void gc_marks_init(void) {
    gc_marks.live = gc_marks.marking = gc_heap_reserve_table(GC_MARKS_BYTES_PER_BLOCK);
}

void gc_marks_clear(uint64_t *marks, size_t first, size_t end) {
    memset(marks + first * TABLE_WORDS_PER_BLOCK, 0, (end - first) * GC_MARKS_BYTES_PER_BLOCK);
}

void gc_marks_reset_block(size_t block) {
    gc_marks_clear(gc_marks.live, block, block + 1);
    if (gc_marks.marking != gc_marks.live)
        gc_marks_clear(gc_marks.marking, block, block + 1);
}

void gc_marks_copy_block(uint64_t *to, const uint64_t *from, size_t block) {
    size_t first = block * TABLE_WORDS_PER_BLOCK;
    memcpy(to + first, from + first, GC_MARKS_BYTES_PER_BLOCK);
}

// Gathers 64 bytes, each 0 or 1, into a word.
static uint64_t pack_bytes(const uint64_t *bytes) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < 8; i++)
        bits |= bytes[i] * UINT64_C(0x0102040810204080) >> 56 << 8 * i;
    return bits;
}

unsigned gc_marks_read_block(const uint64_t *marks, size_t block,
                             uint64_t bits[GC_BLOCK_MARK_WORDS]) {
    const uint64_t *words = marks + block * TABLE_WORDS_PER_BLOCK;
    unsigned count = 0;
    for (size_t i = 0; i < GC_BLOCK_MARK_WORDS; i++) {
        bits[i] = RTS_CFG_GC_USE_MARK_BITS ? words[i] : pack_bytes(words + 8 * i);
        count += (unsigned)__builtin_popcountll(bits[i]);
    }
    return count;
}

bool gc_marks_any(const uint64_t *marks, size_t block) {
    const uint64_t *words = marks + block * TABLE_WORDS_PER_BLOCK;
    uint64_t any = 0;
    for (size_t i = 0; i < TABLE_WORDS_PER_BLOCK; i++)
        any |= words[i];
    return any != 0;
}

// BDWGC always counts in granules.
static size_t slot_of(const hdr *header, word granule) {
    size_t first = gc_heap_block_of(header->hb_block) * GC_BLOCK_GRANULES;
    return first +
           (RTS_CFG_GC_MARK_BIT_PER_OBJECT ? granule * GC_GRANULE / header->hb_sz : granule);
}

word gc_hook_is_marked(const hdr *header, word granule) {
    return gc_marks_test(gc_marks.live, slot_of(header, granule));
}

void gc_hook_set_mark(const hdr *header, word granule, GC_bool marked) {
    size_t slot = slot_of(header, granule);
    if (marked) {
        gc_marks_set(gc_marks.live, slot);
        return;
    }
    // The object is on a free list, and a dead object that has its mark may still point at it.
    gc_verify_note_false_pointer(gc_heap_block_of(header->hb_block));
    if (RTS_CFG_GC_USE_MARK_BITS) {
        __atomic_fetch_and(&gc_marks.live[slot / 64], ~(UINT64_C(1) << slot % 64),
                           __ATOMIC_RELAXED);
    } else {
        ((uint8_t *)gc_marks.live)[slot] = 0;
    }
}

void gc_hook_set_all_marks(hdr *header) {
    header->hb_n_marks = header->hb_sz > MAXOBJBYTES ? 1 : HBLK_OBJS(header->hb_sz);
    for (size_t i = 0; i < header->hb_n_marks; i++)
        gc_marks_set(gc_marks.live, slot_of(header, i * header->hb_sz / GC_GRANULE));
}

unsigned gc_hook_count_marks(const hdr *header) {
    uint64_t bits[GC_BLOCK_MARK_WORDS];
    return gc_marks_read_block(gc_marks.live, gc_heap_block_of(header->hb_block), bits);
}
