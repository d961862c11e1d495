// A service keeps MIB mebibytes live for SECONDS, and watches the clock for stalls. Each request
// allocates 32 objects of 64 bytes and stores the last into a random old one. LOAD is:
//   paced   50,000 requests a second, so about 100 MiB; the live data is short linked lists
//   array   the same, but the live data is one array of pointers, and stores go into it
//   flat    as paced, flat out
//   writes  flat out, and a request is only the object that is stored
// The same load first runs for WARM_UP seconds, if given, and counts for nothing.
// Prints the intact table slots, the requests and the collections; then a line for each stall, with
// its start and end in microseconds.
#include <stdbool.h>
#include <string.h>

#include "bench/argument.h"
#include "bench/gc/heap.h"
#include "bench/random.h"
#include "gc/clock.h"

#define USAGE "MIB SECONDS paced|array|flat|writes [WARM_UP]"
#define NODE_BYTES 64
#define LIST_NODES 16
#define REQUEST_OBJECTS 32
#define REQUEST_PERIOD_NS (20 * GC_MICROSECOND)
#define LEAST_STALL_NS (50 * GC_MICROSECOND)
#define ARRAY_SHARING 1024 // Slots that start with the same object.

struct node {
    struct node *next;
    struct node *attachment;
    uint64_t slot;
    uint64_t payload[4];
};

struct stall {
    uint64_t start_ns;
    uint64_t end_ns;
};

struct service {
    struct node **table;
    uint64_t slots;
    bool array;
    bool paced;
    bool writes;
    uint64_t random;
};

struct report {
    long requests;
    GC_word collections;
    struct stall *stalls; // The caller frees them.
    size_t stall_count;
};

static struct node *volatile published; // So that the compiler has to allocate each temporary.

static struct node *new_node(uint64_t slot, struct node *next) {
    struct node *node = heap_alloc(sizeof *node);
    node->next = next;
    node->slot = slot;
    return node;
}

static struct node **new_table(uint64_t slots, bool array) {
    struct node **table = (struct node **)heap_alloc(slots * sizeof *table);
    for (uint64_t slot = 0; slot < slots; slot++) {
        if (array)
            table[slot] = slot % ARRAY_SHARING == 0 ? new_node(slot, NULL) : table[slot - 1];
        for (int i = 0; !array && i < LIST_NODES; i++)
            table[slot] = new_node(slot, table[slot]);
    }
    return table;
}

static bool is_intact(const struct node *node, uint64_t slot, bool array) {
    if (array)
        return node->slot == slot || node->slot == slot - slot % ARRAY_SHARING;
    if (node->attachment != NULL && node->attachment->slot != slot)
        return false;
    int length = 0;
    for (; node != NULL && node->slot == slot; node = node->next)
        length++;
    return length == LIST_NODES;
}

static void serve_request(struct service *service) {
    for (int i = 1; !service->writes && i < REQUEST_OBJECTS; i++)
        published = new_node(UINT64_MAX, NULL);
    uint64_t slot = bench_random_below(&service->random, service->slots);
    struct node **head = &service->table[slot];
    *(service->array ? head : &(*head)->attachment) = new_node(slot, NULL);
}

static struct report serve(struct service *service, long seconds) {
    uint64_t duration_ns = (uint64_t)seconds * GC_SECOND;
    struct report report = {.stalls =
                                malloc((duration_ns / LEAST_STALL_NS + 1) * sizeof(struct stall))};
    if (report.stalls == NULL)
        abort();
    GC_word collections_before = GC_get_gc_no();
    for (uint64_t start_ns = gc_now_ns(), last_ns = 0; last_ns < duration_ns;) {
        if (!service->paced || (uint64_t)report.requests * REQUEST_PERIOD_NS <= last_ns) {
            serve_request(service);
            report.requests++;
        }
        heap_safepoint();
        uint64_t now_ns = gc_now_ns() - start_ns;
        if (now_ns - last_ns >= LEAST_STALL_NS)
            report.stalls[report.stall_count++] = (struct stall){last_ns, now_ns};
        last_ns = now_ns;
    }
    report.collections = GC_get_gc_no() - collections_before;
    return report;
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5)
        bench_usage(argv, USAGE);
    uint64_t bytes = (uint64_t)bench_argument(argc, argv, 1, 1 << 15, USAGE) << 20;
    long seconds = bench_argument(argc, argv, 2, 600, USAGE);
    long warm_up_seconds = argc == 5 ? bench_argument(argc, argv, 4, 600, USAGE) : 0;
    bool array = strcmp(argv[3], "array") == 0;
    bool paced = array || strcmp(argv[3], "paced") == 0;
    bool writes = strcmp(argv[3], "writes") == 0;
    if (!paced && !writes && strcmp(argv[3], "flat") != 0)
        bench_usage(argv, USAGE);

    heap_init();
    uint64_t slots = bytes / (array ? sizeof(struct node *) : LIST_NODES * NODE_BYTES);
    struct service service = {new_table(slots, array), slots, array, paced, writes, 1};
    free(serve(&service, warm_up_seconds).stalls);
    struct report report = serve(&service, seconds);

    long intact = 0;
    for (uint64_t slot = 0; slot < slots; slot++)
        intact += is_intact(service.table[slot], slot, array);
    printf("%ld %ld %ld\n", intact, report.requests, (long)report.collections);
    for (const struct stall *stall = report.stalls; stall < report.stalls + report.stall_count;
         stall++)
        printf("%ld %ld\n", (long)(stall->start_ns / GC_MICROSECOND),
               (long)(stall->end_ns / GC_MICROSECOND));
    free(report.stalls);
    return 0;
}
