// The walk over a block's runs, against one that looks at each object.
#include "bench/random.h"
#include "gc/runs.h"
#include "test/check.h"

static void check_walk(const bool *is_marked, size_t granules, bool marked) {
    size_t objects = GC_BLOCK_GRANULES / granules;
    size_t bytes = granules * GC_GRANULE;
    uint64_t bits[GC_BLOCK_MARK_WORDS] = {0};
    for (size_t index = 0; index < objects; index++) {
        size_t slot = gc_marks_slot(&(struct gc_object){.offset = index * bytes, .index = index});
        bits[slot / 64] |= (uint64_t)is_marked[index] << slot % 64;
    }
    struct gc_run_walk walk = gc_run_walk_start(bits, granules, marked);
    struct gc_span run;
    for (size_t index = 0; index < objects; index++) {
        if (is_marked[index] != marked)
            continue;
        CHECK(gc_run_walk_next(&walk, bits, &run));
        CHECK_EQ(run.start, index * bytes);
        while (index < objects && is_marked[index] == marked)
            index++;
        CHECK_EQ(run.end, index * bytes);
    }
    CHECK(!gc_run_walk_next(&walk, bits, &run));
    CHECK(!gc_run_walk_next(&walk, bits, &run));
}

TEST(runs_match_the_marks_at_every_size_and_density) {
    static const unsigned percents[] = {0, 3, 50, 97, 100};
    uint64_t state = 1;
    for (size_t granules = 1; granules <= GC_BLOCK_GRANULES / 2; granules++) {
        for (size_t round = 0; round < 20; round++) {
            bool is_marked[GC_BLOCK_GRANULES];
            for (size_t index = 0; index < GC_BLOCK_GRANULES; index++)
                is_marked[index] = bench_random_below(&state, 100) < percents[round % 5];
            check_walk(is_marked, granules, true);
            check_walk(is_marked, granules, false);
        }
    }
}
