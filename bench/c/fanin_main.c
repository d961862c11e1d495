// 64 producers each send ROUNDS bursts of 100 messages to one consumer, and wait for it after each.
// The C version of bench/acton/fanin.act.
#include "bench/argument.h"
#include "bench/c/tally.h"

#define PRODUCERS 64
#define BURST 100

struct producer_loop {
    struct rts_cont cont;
    struct tally *consumer;
    long rounds_left;
};

static const struct rts_class producer_class = {.name = "Producer"};

RTS_STEP(drained) {
    return rts_done(NULL);
}

RTS_STEP(send_burst) {
    struct producer_loop *loop = closure;
    if (loop->rounds_left-- == 0)
        return rts_done(NULL);
    for (long value = 0; value < BURST; value++)
        tally_send(loop->consumer, value);
    return rts_await(loop, rts_send(loop->consumer, RTS_CONT(drained, struct rts_cont, NULL)));
}

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    long rounds = bench_argument(argc, argv, 1, INT_MAX, "ROUNDS");
    struct tally *consumer = tally_new(PRODUCERS * rounds * BURST, NULL);
    for (int i = 0; i < PRODUCERS; i++)
        rts_send(rts_actor_new(&producer_class, sizeof(struct rts_actor)),
                 RTS_CONT(send_burst, struct producer_loop, .consumer = consumer,
                          .rounds_left = rounds));
    return rts_run();
}
