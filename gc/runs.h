// The runs of adjacent marked, or adjacent unmarked, objects in a block.
#pragma once

#include "gc/marks.h"

// Goes from edge to edge: the slots at which runs start and end, in turn.
struct gc_run_walk {
    uint64_t word;  // The edges that are left in the current word.
    uint16_t index; // Of that word.
    uint16_t end_slot;
    uint32_t bytes_per_slot;
};

// Offsets within a block.
struct gc_span {
    size_t start;
    size_t end;
};

// Turns a copy of a block's marks into the edges that the walk needs.
struct gc_run_walk gc_run_walk_start(uint64_t bits[GC_BLOCK_MARK_WORDS], size_t granules,
                                     bool marked);

static inline struct gc_run_walk gc_run_walk_none(void) {
    return (struct gc_run_walk){.index = GC_BLOCK_MARK_WORDS - 1};
}

static inline size_t gc_run_walk_next_edge(struct gc_run_walk *walk, const uint64_t *edges) {
    while (walk->word == 0) {
        if (walk->index == GC_BLOCK_MARK_WORDS - 1)
            return walk->end_slot;
        walk->word = edges[++walk->index];
    }
    size_t slot = (size_t)walk->index * 64 + (size_t)__builtin_ctzll(walk->word);
    walk->word &= walk->word - 1;
    return slot;
}

static inline bool gc_run_walk_next(struct gc_run_walk *walk, const uint64_t *edges,
                                    struct gc_span *run) {
    size_t first = gc_run_walk_next_edge(walk, edges);
    size_t end = gc_run_walk_next_edge(walk, edges);
    *run = (struct gc_span){first * walk->bytes_per_slot, end * walk->bytes_per_slot};
    return first < end;
}

typedef void gc_run_visitor(char *start, char *end, struct gc_block block, void *context);

// Calls `visit` with each run of marked objects that starts in a block.
void gc_runs_visit_marked(const uint64_t *marks, size_t number, gc_run_visitor *visit,
                          void *context);
