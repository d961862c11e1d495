// The shape of Ellis, Kovac and Boehm's GCBench: trees built top down and bottom up, beside a
// long-lived tree and an array of doubles. Runs the main loop ROUNDS times and prints the number of
// temporary trees, plus the nodes and array elements that survived.
#include "bench/argument.h"
#include "bench/gc/heap.h"

#define STRETCH_DEPTH 18
#define KEPT_DEPTH 16
#define MIN_DEPTH 4
#define MAX_DEPTH 16
#define ARRAY_LENGTH 500000

struct node {
    struct node *left;
    struct node *right;
    int payload[2];
};

// Each temporary tree is stored here for a moment, so that the compiler has to build it.
static struct node *volatile published;

static struct node *new_node(struct node *left, struct node *right) {
    struct node *node = heap_alloc(sizeof *node);
    node->left = left;
    node->right = right;
    return node;
}

static struct node *populate(struct node *node, int depth) {
    if (depth > 0) {
        node->left = new_node(NULL, NULL);
        node->right = new_node(NULL, NULL);
        populate(node->left, depth - 1);
        populate(node->right, depth - 1);
    }
    return node;
}

static struct node *build_top_down(int depth) {
    return populate(new_node(NULL, NULL), depth);
}

static struct node *build_bottom_up(int depth) {
    if (depth == 0)
        return new_node(NULL, NULL);
    struct node *left = build_bottom_up(depth - 1);
    return new_node(left, build_bottom_up(depth - 1));
}

static long count(const struct node *node) {
    return node == NULL ? 0 : 1 + count(node->left) + count(node->right);
}

static long tree_nodes(int depth) {
    return (2L << depth) - 1;
}

// Not inlined, so that no register of the caller keeps a tree alive.
static __attribute__((noinline)) long build_and_drop(struct node *(*build)(int), int depth,
                                                     long trees) {
    for (long i = 0; i < trees; i++) {
        published = build(depth);
        published = NULL;
    }
    return trees;
}

int main(int argc, char **argv) {
    long rounds = bench_argument(argc, argv, 1, INT_MAX, "ROUNDS");
    heap_init();
    long total = build_and_drop(build_bottom_up, STRETCH_DEPTH, 1);

    struct node *kept = build_top_down(KEPT_DEPTH);
    double *array = heap_alloc_atomic(ARRAY_LENGTH * sizeof *array);
    for (int i = 0; i < ARRAY_LENGTH / 2; i++)
        array[i] = 1.0 / (i + 1);

    for (long round = 0; round < rounds; round++) {
        for (int depth = MIN_DEPTH; depth <= MAX_DEPTH; depth += 2) {
            long trees = 2 * tree_nodes(STRETCH_DEPTH) / tree_nodes(depth);
            total += build_and_drop(build_top_down, depth, trees);
            total += build_and_drop(build_bottom_up, depth, trees);
        }
    }

    for (int i = 0; i < ARRAY_LENGTH / 2; i++)
        total += array[i] == 1.0 / (i + 1);
    printf("%ld\n", total + count(kept));
    return 0;
}
