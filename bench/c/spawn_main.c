// A ten-way tree of actors with LEAVES leaves (a power of ten) sums the leaf numbers.
// The C version of bench/acton/spawn.act.
#include "bench/argument.h"
#include "bench/c/tally.h"

#define CHILDREN 10

struct growth {
    struct rts_cont cont;
    struct tally *branch;
    long first;
    long leaves;
};

static void spawn(struct tally *parent, long first, long leaves);

RTS_STEP(grow) {
    const struct growth *growth = closure;
    if (growth->leaves <= 1) {
        tally_send(growth->branch->parent, growth->first);
    } else {
        long step = growth->leaves / CHILDREN;
        for (long i = 0; i < CHILDREN; i++)
            spawn(growth->branch, growth->first + i * step, step);
    }
    return rts_done(NULL);
}

static void spawn(struct tally *parent, long first, long leaves) {
    struct tally *branch = tally_new(CHILDREN, parent);
    rts_send(branch,
             RTS_CONT(grow, struct growth, .branch = branch, .first = first, .leaves = leaves));
}

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    spawn(tally_new(1, NULL), 0, bench_argument(argc, argv, 1, 1000000000, "LEAVES"));
    return rts_run();
}
