// One token makes HOPS hops around a ring of 503 actors. The C version of bench/acton/ring.act.
#include "acton_rts.h"
#include "bench/argument.h"

#define NODES 503

struct node {
    struct rts_actor actor;
    long number;
    struct node *successor;
};

struct token {
    struct rts_cont cont;
    struct node *node;
    long hops_left;
};

static const struct rts_class node_class = {.name = "Node"};

RTS_STEP(take) {
    const struct token *token = closure;
    if (token->hops_left == 0) {
        printf("%ld\n", token->node->number);
        rts_stop(0);
    } else {
        struct node *next = token->node->successor;
        rts_send(next,
                 RTS_CONT(take, struct token, .node = next, .hops_left = token->hops_left - 1));
    }
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    long hops = bench_argument(argc, argv, 1, LONG_MAX, "HOPS");
    struct node *nodes[NODES];
    for (int i = 0; i < NODES; i++)
        nodes[i] = rts_actor_new(&node_class, sizeof(struct node));
    for (int i = 0; i < NODES; i++) {
        nodes[i]->number = i + 1;
        nodes[i]->successor = nodes[(i + 1) % NODES];
    }
    rts_send(nodes[0], RTS_CONT(take, struct token, .node = nodes[0], .hops_left = hops));
    return rts_run();
}
