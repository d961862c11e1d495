// Keeps MIB mebibytes of short lists that seldom change, while it allocates ten times as much.
// Prints the nodes that it found in the lists, and the collector's CPU time in microseconds.
#include "bench/argument.h"
#include "bench/random.h"
#include "gc/alloc.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/info.h"

#define NODE_BYTES 64
#define LIST_NODES 16
#define TURNOVER 10
#define KEPT_ONE_IN 1000

struct node {
    struct node *next;
    uint64_t slot;
    uint64_t payload[5];
};

static struct node *volatile published; // So that the compiler has to allocate each temporary.

static struct node *new_list(uint64_t slot) {
    struct node *list = NULL;
    for (int i = 0; i < LIST_NODES; i++) {
        struct node *node = gc_alloc(sizeof *node);
        node->next = list;
        node->slot = slot;
        list = node;
    }
    return list;
}

int main(int argc, char **argv) {
    uint64_t bytes = (uint64_t)bench_argument(argc, argv, 1, 1 << 18, "MIB") << 20;
    uint64_t slots = bytes / LIST_NODES / NODE_BYTES;
    gc_init();
    struct node **table = (struct node **)gc_alloc(slots * sizeof *table);
    for (uint64_t slot = 0; slot < slots; slot++)
        table[slot] = new_list(slot);

    uint64_t state = 1;
    for (uint64_t i = 0; i < TURNOVER * slots; i++) {
        uint64_t slot = bench_random_below(&state, slots);
        published = new_list(slot);
        if (i % KEPT_ONE_IN == 0)
            table[slot] = published;
    }

    long intact = 0;
    for (uint64_t slot = 0; slot < slots; slot++)
        for (const struct node *node = table[slot]; node != NULL; node = node->next)
            intact += node->slot == slot;
    printf("%ld %ld\n", intact, (long)(gc_get_info().gc_cpu_ns / GC_MICROSECOND));
    return 0;
}
