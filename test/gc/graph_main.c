// Mutates random object graphs from several threads, and checks them against shadow copies that the
// collector cannot see. An object that was freed while reachable no longer matches its shadow.
//
//   graph_main SEED THREADS OPERATIONS
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gc.h>
#include <gc_typed.h>

#include "bench/random.h"
#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/info.h"

#define ROOTS 2048
#define STAGES 8
#define WALK_STEPS 6
#define MOST_THREADS 16

enum shape { PADDED, EXACT, THROUGH_BDWGC, TYPED, SHAPES };

struct node {
    uint64_t id;
    uint64_t *payload; // Pointer-free; `payload_words` values that follow from the id.
    // Interior pointers: each is its target's address plus a few bytes.
    char *edges[];
};

struct shadow {
    uint32_t edge_count;
    uint32_t payload_words;
    uint32_t visited_in;
    uint32_t *edges; // Ids; 0 for none.
};

struct mutator {
    pthread_t thread;
    uint64_t random;
    uint64_t operations;
    uint64_t tag; // Makes ids unique across threads.
    struct node *root;
    struct shadow *shadows;
    uint32_t node_count;
    uint32_t checks;
    uint64_t checked_nodes;
};

static GC_descr typed_descriptor;

static uint32_t below(struct mutator *self, uint32_t bound) {
    return (uint32_t)bench_random_below(&self->random, bound);
}

static void require(int holds, const char *what, uint32_t id) {
    if (!holds) {
        printf("node %" PRIu32 ": %s\n", id, what);
        exit(1);
    }
}

// Mostly small, with some of every size class and a few of several blocks.
static uint32_t random_words(struct mutator *self) {
    uint32_t choice = below(self, 1000);
    return 1 + below(self, choice < 900 ? 6 : choice < 990 ? 100 : choice < 999 ? 1200 : 12000);
}

static struct node *allocate(enum shape shape, size_t bytes) {
    switch (shape) {
    case PADDED:
        return gc_alloc(bytes);
    case EXACT:
        return gc_alloc_exact(bytes);
    case THROUGH_BDWGC:
        return GC_malloc(bytes);
    default:
        return GC_malloc_explicitly_typed(bytes, typed_descriptor);
    }
}

static struct node *make_node(struct mutator *self, enum shape shape, uint32_t edge_count) {
    edge_count = shape == TYPED ? 2 : edge_count;
    struct node *node = allocate(shape, sizeof *node + edge_count * sizeof(char *));
    uint32_t id = ++self->node_count;
    require(node->id == 0 && node->edges[edge_count - 1] == NULL, "not zeroed", id);
    uint32_t words = random_words(self);
    self->shadows[id] = (struct shadow){edge_count, words, 0, calloc(edge_count, sizeof id)};
    node->id = self->tag + id;
    node->payload = gc_alloc_atomic(words * sizeof(uint64_t));
    for (uint32_t i = 0; i < words; i++)
        node->payload[i] = node->id * 31 + i;
    return node;
}

static uint32_t id_of(const struct mutator *self, const struct node *node) {
    return (uint32_t)(node->id - self->tag);
}

static struct node *follow(const struct mutator *self, const struct node *from, uint32_t edge) {
    uint32_t id = self->shadows[id_of(self, from)].edges[edge];
    if (id == 0) {
        require(from->edges[edge] == NULL, "has an edge that it should not", id_of(self, from));
        return NULL;
    }
    struct node *to = (struct node *)(from->edges[edge] - id % sizeof *to);
    require(to->id == self->tag + id, "was overwritten", id);
    return to;
}

static void set_edge(struct mutator *self, struct node *from, const struct node *to) {
    struct shadow *shadow = &self->shadows[id_of(self, from)];
    uint32_t edge = below(self, shadow->edge_count);
    uint32_t id = to != NULL ? id_of(self, to) : 0;
    shadow->edges[edge] = id;
    from->edges[edge] = to != NULL ? (char *)to + id % sizeof *to : NULL;
}

static struct node *random_node(struct mutator *self) {
    struct node *node = self->root;
    for (uint32_t steps = 1 + below(self, WALK_STEPS); steps > 0; steps--) {
        struct node *next =
            follow(self, node, below(self, self->shadows[id_of(self, node)].edge_count));
        node = next != NULL ? next : node;
    }
    return node;
}

static void check_graph(struct mutator *self) {
    // Unseen by the collector, like the shadows; the graph itself keeps these alive.
    struct node **pending = malloc((self->node_count + 1) * sizeof(struct node *));
    size_t count = 0;
    pending[count++] = self->root;
    self->shadows[id_of(self, self->root)].visited_in = ++self->checks;
    while (count > 0) {
        struct node *node = pending[--count];
        const struct shadow *shadow = &self->shadows[id_of(self, node)];
        self->checked_nodes++;
        for (uint32_t i = 0; i < shadow->payload_words; i++)
            require(node->payload[i] == node->id * 31 + i, "lost its payload", id_of(self, node));
        for (uint32_t edge = 0; edge < shadow->edge_count; edge++) {
            struct node *next = follow(self, node, edge);
            if (next != NULL && self->shadows[id_of(self, next)].visited_in != self->checks) {
                self->shadows[id_of(self, next)].visited_in = self->checks;
                pending[count++] = next;
            }
        }
    }
    free((void *)pending);
}

static void move_payload(struct mutator *self, struct node *node) {
    struct shadow *shadow = &self->shadows[id_of(self, node)];
    uint32_t words = random_words(self);
    node->payload = gc_realloc(node->payload, words * sizeof(uint64_t));
    for (uint32_t i = shadow->payload_words; i < words; i++)
        node->payload[i] = node->id * 31 + i;
    shadow->payload_words = words;
}

// Hides an object behind another: what a concurrent marker is most likely to miss.
static void move_edge(struct mutator *self, struct node *from) {
    struct node *moved = follow(self, from, 0);
    from->edges[0] = NULL;
    self->shadows[id_of(self, from)].edges[0] = 0;
    set_edge(self, random_node(self), moved);
}

// A concurrent cycle takes its time, and the graph should not be finished before it.
static void mutate_until_collections(struct mutator *self, uint64_t count) {
    while (gc_get_info().collections < count) {
        move_edge(self, random_node(self));
        gc_alloc_atomic(4000);
        usleep(50);
    }
}

static void mutate(struct mutator *self) {
    uint32_t choice = below(self, 100);
    struct node *node = random_node(self);
    if (choice < 55) {
        struct node *fresh = make_node(self, below(self, SHAPES), random_words(self));
        set_edge(self, fresh, random_node(self));
        set_edge(self, node, fresh);
    } else if (choice < 80) {
        move_edge(self, node);
    } else if (choice < 88) {
        set_edge(self, node, NULL);
    } else if (choice < 94) {
        move_payload(self, node);
    } else if (choice < 96) {
        GC_free(memset(GC_malloc_uncollectable(node->id % 300 + 1), 0xAB, node->id % 300 + 1));
    } else {
        size_t bytes = random_words(self) * sizeof(uint64_t);
        GC_free(memset(gc_alloc(bytes), 0xCD, bytes));
    }
}

static void *run_mutator(void *argument) {
    struct mutator *self = argument;
    self->shadows = calloc(self->operations + 2, sizeof *self->shadows);
    self->root = make_node(self, PADDED, ROOTS);
    uint64_t stage_operations = self->operations / STAGES + 1;
    for (uint64_t i = 1; i <= self->operations; i++) {
        mutate(self);
        if (i % stage_operations == 0) {
            mutate_until_collections(self, i / stage_operations);
            check_graph(self);
        }
        if (below(self, 100000) == 0)
            (below(self, 2) ? gc_collect : gc_collect_and_release)();
    }
    check_graph(self);
    return NULL;
}

int main(int argc, char **argv) {
    static struct mutator mutators[MOST_THREADS];
    uint64_t threads = argc == 4 ? strtoull(argv[2], NULL, 10) : 0;
    if (threads == 0 || threads > MOST_THREADS)
        return 2;
    gc_init();
    GC_word pointers = 0xE; // All of a typed node but its id.
    typed_descriptor = GC_make_descriptor(&pointers, 4);
    for (uint64_t i = 0; i < threads; i++) {
        mutators[i] = (struct mutator){.random = strtoull(argv[1], NULL, 10) * 1000 + i,
                                       .operations = strtoull(argv[3], NULL, 10),
                                       .tag = (i + 1) << 32};
        require(gc_thread_create(&mutators[i].thread, NULL, run_mutator, &mutators[i]) == 0,
                "has no thread", 0);
    }
    uint64_t checked_nodes = 0;
    for (uint64_t i = 0; i < threads; i++) {
        gc_thread_join(mutators[i].thread);
        checked_nodes += mutators[i].checked_nodes;
    }
    struct gc_info info = gc_get_info();
    printf("intact mode=%s collections=%" PRIu64 " checked=%" PRIu64 "\n", info.mode,
           info.collections, checked_nodes);
    return 0;
}
