// The runs of adjacent marked, or adjacent unmarked, objects in a block.
#include "gc/runs.h"

// A word of the bits as they would be if all were moved up by `slots`.
static uint64_t shifted_word(const uint64_t *bits, size_t index, size_t slots) {
    size_t words = slots / 64;
    uint64_t same = index >= words ? bits[index - words] : 0;
    uint64_t lower = index > words ? bits[index - words - 1] : 0;
    return same << slots % 64 | lower >> 1 >> (63 - slots % 64);
}

struct gc_run_walk gc_run_walk_start(uint64_t bits[GC_BLOCK_MARK_WORDS], size_t granules,
                                     bool marked) {
    size_t stride = RTS_CFG_GC_MARK_BIT_PER_OBJECT ? 1 : granules;
    // An edge is an object whose mark differs from that of the one before.
    for (size_t i = GC_BLOCK_MARK_WORDS; i-- > 0;)
        bits[i] ^= shifted_word(bits, i, stride);
    bits[0] ^= !marked;
    size_t objects = (uint32_t)GC_BLOCK_GRANULES / (uint32_t)granules;
    return (struct gc_run_walk){
        .word = bits[0],
        .end_slot = (uint16_t)(objects * stride),
        .bytes_per_slot = (uint32_t)(RTS_CFG_GC_MARK_BIT_PER_OBJECT ? granules : 1) * GC_GRANULE};
}

void gc_runs_visit_marked(const uint64_t *marks, size_t number, gc_run_visitor *visit,
                          void *context) {
    struct gc_block block = gc_heap_block(number);
    char *start = gc_heap_address(number);
    if (!gc_block_is_head(block))
        return;
    if (block.granules == 0) {
        if (gc_marks_test(marks, number * GC_BLOCK_GRANULES))
            visit(start, start + gc_block_object_bytes(block), block, context);
        return;
    }
    uint64_t bits[GC_BLOCK_MARK_WORDS];
    gc_marks_read_block(marks, number, bits);
    struct gc_run_walk walk = gc_run_walk_start(bits, block.granules, true);
    for (struct gc_span run; gc_run_walk_next(&walk, bits, &run);)
        visit(start + run.start, start + run.end, block, context);
}
