// Short-lived binary trees of 16-byte nodes beside a long-lived one of depth DEPTH.
// Prints the number of nodes that it walked.
#include "bench/argument.h"
#include "bench/gc/heap.h"

#define MIN_DEPTH 4

struct tree {
    struct tree *left;
    struct tree *right;
};

static struct tree *build(long depth) {
    struct tree *tree = heap_alloc(sizeof *tree);
    if (depth > 0) {
        tree->left = build(depth - 1);
        tree->right = build(depth - 1);
    }
    return tree;
}

static long count(const struct tree *tree) {
    return tree->left == NULL ? 1 : 1 + count(tree->left) + count(tree->right);
}

// Not inlined, so that no register of the caller keeps the tree alive.
static __attribute__((noinline)) long build_and_count(long depth) {
    return count(build(depth));
}

int main(int argc, char **argv) {
    long max_depth = bench_argument(argc, argv, 1, 30, "DEPTH");
    heap_init();
    long nodes = build_and_count(max_depth + 1);
    struct tree *kept = build(max_depth);
    for (long depth = MIN_DEPTH; depth <= max_depth; depth += 2)
        for (long i = 0; i < 1L << (max_depth - depth + MIN_DEPTH); i++)
            nodes += build_and_count(depth);
    printf("%ld\n", nodes + count(kept));
    return 0;
}
