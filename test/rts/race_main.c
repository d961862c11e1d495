// Two actors that write one variable unguarded: what ThreadSanitizer has to notice.
#include <stdatomic.h>

#include "acton_rts.h"

static volatile int unguarded;
static atomic_int arrived;
static atomic_int writes;

RTS_STEP(meet) {
    // Both have a worker before either writes, so no hand-over orders the writes.
    int turn = arrived++;
    while (arrived < 2)
        continue;
    // The sanitizer can miss writes at the very same instant. Relaxed turns order nothing for it.
    while (atomic_load_explicit(&writes, memory_order_relaxed) != turn)
        continue;
    unguarded++;
    if (atomic_fetch_add_explicit(&writes, 1, memory_order_relaxed) == 1)
        rts_stop(0);
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    static const struct rts_class racer = {.name = "Racer"};
    rts_init(&argc, argv);
    for (int i = 0; i < 2; i++)
        rts_send(rts_actor_new(&racer, sizeof(struct rts_actor)),
                 RTS_CONT(meet, struct rts_cont, 0));
    return rts_run();
}
