// One actor moves from each worker to the next, and prints how many threads it ran on.
#include <stdio.h>

#include "acton_rts.h"

struct tour {
    struct rts_cont cont;
    int next_worker;
    int threads;
};

static _Thread_local bool visited;

RTS_STEP(visit) {
    struct tour *tour = closure;
    if (tour->next_worker > 1 && !visited) {
        visited = true;
        tour->threads++;
    }
    if (rts_pin(tour->next_worker++))
        return rts_continue(tour, NULL);
    printf("%d\n", tour->threads);
    rts_stop(0);
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    static const struct rts_class tourist = {.name = "Tourist"};
    rts_init(&argc, argv);
    rts_send(rts_actor_new(&tourist, sizeof(struct rts_actor)),
             RTS_CONT(visit, struct tour, .next_worker = 1));
    return rts_run();
}
