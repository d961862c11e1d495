// Collects a list of NODES nodes four times. The link is field 1 or 2 of a node and the payload is
// the other: in one of the two orders a depth-first marker stacks every payload.
// Prints the sum of the payloads.
#include "bench/argument.h"
#include "bench/gc/heap.h"

#define USAGE "NODES LINK_FIELD"
#define COLLECTIONS 4

// Scanned, as an Acton object is, so that it needs an entry on the mark stack.
struct payload {
    long number;
};

struct node {
    void *fields[2];
};

int main(int argc, char **argv) {
    long nodes = bench_argument(argc, argv, 1, INT_MAX, USAGE);
    int link = bench_argument(argc, argv, 2, 2, USAGE) == 2;
    heap_init();
    struct node *head = NULL;
    for (long number = 0; number < nodes; number++) {
        struct payload *payload = heap_alloc(sizeof *payload);
        payload->number = number;
        struct node *node = heap_alloc(sizeof *node);
        node->fields[!link] = payload;
        node->fields[link] = head;
        head = node;
    }

    for (int i = 0; i < COLLECTIONS; i++)
        GC_gcollect();

    long sum = 0;
    for (const struct node *node = head; node != NULL; node = node->fields[link])
        sum += ((const struct payload *)node->fields[!link])->number;
    printf("%ld\n", sum);
    return 0;
}
