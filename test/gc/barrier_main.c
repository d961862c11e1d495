// Mutates old objects from several threads, in each way that Acton's compiler and builtins do, and
// checks that nothing is lost. Needs a build with the write barrier.
//
// Usage: barrier_main SEED MODE PAUSE_MICROSECONDS [omit-barrier]
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gc_mark.h>

#include "bench/random.h"
#include "gc/alloc.h"
#include "gc/barrier.h"
#include "gc/class_layout.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/history.h"
#include "gc/info.h"
#include "gc/settings.h"

#define THREAD_COUNT 3
#define SLOT_COUNT 20000
#define STEP_COUNT 400000
#define CHECKSUM UINT64_C(0x5bd1e9955bd1e995)

struct test_class {
    const char *name;
    uintptr_t descriptor;
};

struct payload {
    uint64_t number, checksum;
};

struct node {
    const struct test_class *type;
    uint64_t number;
    struct payload *payload;
};

struct table {
    const struct test_class *type;
    size_t length;
    struct node *nodes[];
};

static const struct test_class node_class = {"node", UINT64_C(1) << 61 | GC_DS_BITMAP};
static struct test_class table_class;
static char **arguments;
static bool omits_barrier;

static void *locate_nodes(void *object, struct gc_array *array, void *unused, uintptr_t zero) {
    (void)zero;
    struct table *table = object;
    *array = (struct gc_array){table->nodes, table->length, 1, 62, ~(uintptr_t)GC_DS_TAGS};
    return unused;
}

static struct payload *new_payload(uint64_t number) {
    struct payload *payload = gc_alloc_atomic(sizeof *payload);
    *payload = (struct payload){number, number ^ CHECKSUM};
    return payload;
}

static void check_node(const struct node *node) {
    if (node->type != &node_class || node->payload->number != node->number ||
        node->payload->checksum != (node->number ^ CHECKSUM)) {
        puts("a live object was freed");
        exit(EXIT_FAILURE);
    }
}

// As a constructor that publishes `self`, allocates, and only then initializes a field.
static void construct_node(struct node **slot, uint64_t number, size_t garbage_count) {
    struct node *node = gc_alloc_instance(sizeof *node, &node_class);
    GC_STORE(*slot, node);
    for (size_t i = 0; i < garbage_count; i++)
        new_payload(0);
    node->number = number;
    node->payload = new_payload(number);
}

static void replace_payload(struct node *node) {
    if (omits_barrier)
        node->payload = new_payload(node->number);
    else
        GC_STORE(node->payload, new_payload(node->number));
}

// As an insertion into a list.
static void rotate_nodes(struct node **nodes, size_t count) {
    struct node *first = nodes[0];
    gc_record_range(nodes, count * sizeof(struct node *));
    memmove(nodes, nodes + 1, (count - 1) * sizeof(struct node *));
    GC_STORE(nodes[count - 1], first);
}

// The thread reaches its data only through this, since whatever its stack points at counts as
// dirty.
struct thread_data {
    struct table *volatile table;
    struct node *volatile *volatile library_memory;
};

__attribute__((noinline)) static void run_step(struct thread_data *data, uint64_t *random_state) {
    uint64_t choice = bench_random_below(random_state, UINT32_MAX);
    size_t index = bench_random_below(random_state, SLOT_COUNT - 200);
    struct node **slot = &data->table->nodes[index];
    check_node(*slot);
    if (choice % 64 == 0) {
        rotate_nodes(slot, 200);
    } else if (choice % 64 == 1) {
        // As libuv's store into a handle.
        check_node(data->library_memory[index % 16]);
        data->library_memory[index % 16] = *slot;
        construct_node(slot, choice, 0);
    } else if (choice % 2 == 0) {
        replace_payload(*slot);
    } else {
        construct_node(slot, choice, choice % 4096 == 3 ? 50000 : 4);
    }
}

static void *run_thread(void *thread_index) {
    uint64_t random_state = strtoull(arguments[1], NULL, 10) * 1000 + (uintptr_t)thread_index + 1;
    struct thread_data *data = gc_alloc(sizeof *data);
    GC_STORE(
        data->table,
        gc_alloc_instance(sizeof(struct table) + SLOT_COUNT * sizeof(struct node *), &table_class));
    GC_STORE(data->library_memory, gc_alloc_rescanned(16 * sizeof(struct node *)));
    for (size_t index = 0; index < SLOT_COUNT; index++) {
        construct_node(&data->table->nodes[index], index, 0);
        data->table->length++;
        data->library_memory[index % 16] = data->table->nodes[index];
    }
    for (size_t step = 0; step < STEP_COUNT; step++)
        run_step(data, &random_state);
    for (size_t index = 0; index < SLOT_COUNT; index++)
        check_node(data->table->nodes[index]);
    return NULL;
}

static void apply_arguments(struct gc_settings *settings) {
    settings->enable_incremental = true;
    settings->prefers_minor = strcmp(arguments[2], "generational") == 0;
    settings->pause_target_ns = strtoull(arguments[3], NULL, 10) * GC_MICROSECOND;
}

int main(int argc, char **argv) {
    if (argc < 4)
        return EXIT_FAILURE;
    arguments = argv;
    omits_barrier = argc > 4;
    gc_settings_apply_language = apply_arguments;
    gc_init();
    table_class.descriptor = gc_make_array_descriptor(locate_nodes);

    pthread_t threads[THREAD_COUNT];
    for (uintptr_t i = 0; i < THREAD_COUNT; i++)
        if (gc_thread_create(&threads[i], NULL, run_thread, (void *)i) != 0)
            return EXIT_FAILURE;
    for (size_t i = 0; i < THREAD_COUNT; i++)
        gc_thread_join(threads[i]);

    static struct gc_history history;
    struct gc_info info = gc_get_info_and_history(&history);
    printf("mode=%s backend=%s minor=%" PRIu64 " concurrent=%" PRIu64 "\n", info.mode, info.backend,
           history.cycles_by_kind[GC_CYCLE_MINOR], history.cycles_by_kind[GC_CYCLE_CONCURRENT]);
    return EXIT_SUCCESS;
}
