// Cleanups: when they run, and in which order.
#include "gc/cleanup.h"

#include <stdatomic.h>
#include <stdlib.h>

#include <gc.h>

#include "gc/alloc.h"
#include "gc/collector.h"
#include "gc/info.h"
#include "test/check.h"
#include "test/gc/garbage.h"

#define MOST_OBJECTS 10000

struct owner {
    size_t number;
    struct link *data;
    void *references[2];
};

static size_t runs[MOST_OBJECTS];
static size_t cleaned_in[MOST_OBJECTS]; // The round of collect_and_clean(), from 1.
static size_t rounds;
static size_t cleaned;
static atomic_int notifications;

static void clean(void *object, void *unused) {
    (void)unused;
    struct owner *owner = object;
    chain_check(owner->data, 256);
    runs[owner->number]++;
    cleaned_in[owner->number] = rounds;
    cleaned++;
}

static struct owner *make_owner(size_t number) {
    struct owner *owner = gc_alloc(sizeof *owner);
    *owner = (struct owner){.number = number, .data = chain_make(256)};
    gc_cleanup_register(owner, clean);
    return owner;
}

// As a callback refers to its actor.
static void *closure_of(void *object) {
    void **closure = gc_alloc(sizeof *closure);
    *closure = object;
    return (void *)closure;
}

// A thread that has ended leaves no stale pointer behind.
static void build_on_a_thread(void *(*build)(void *)) {
    gc_init();
    pthread_t thread;
    CHECK_EQ(gc_thread_create(&thread, NULL, build, NULL), 0);
    gc_thread_join(thread);
}

static void *run_ready(void *unused) {
    gc_cleanup_run_ready();
    return unused;
}

static void collect_and_clean(size_t count) {
    while (count-- > 0) {
        rounds++;
        stack_clear();
        gc_collect();
        garbage_make(GC_MIB);
        build_on_a_thread(run_ready);
    }
}

static void *build_many(void *unused) {
    for (size_t i = 0; i < MOST_OBJECTS; i++) {
        struct owner *owner = make_owner(i);
        owner->references[0] = i % 3 == 0 ? NULL : i % 3 == 1 ? owner : closure_of(owner);
    }
    return unused;
}

static void check_each_ran_once(void) {
    // The collector is conservative: a few may be held by chance.
    CHECK_GE(cleaned, MOST_OBJECTS - 10);
    for (size_t i = 0; i < MOST_OBJECTS; i++)
        CHECK_LE(runs[i], 1);
}

TEST(each_runs_once_also_if_its_object_reaches_itself) {
    build_on_a_thread(build_many);
    collect_and_clean(1);
    check_each_ran_once();
    collect_and_clean(2);
    check_each_ran_once();
}

static void notify(void) {
    notifications++;
}

static void check_none_runs_inside_an_allocation(void) {
    build_on_a_thread(build_many);
    gc_cleanup_set_notifier(notify);
    garbage_until_collections(4);
    CHECK_GT(notifications, 0);
    CHECK_EQ(cleaned, 0);
    gc_cleanup_run_ready();
    check_each_ran_once();
}

TEST(none_runs_inside_an_allocation) {
    check_none_runs_inside_an_allocation();
}

TEST(concurrent_cycles_find_them_too) {
    setenv("GC_ENABLE_INCREMENTAL", "1", 1);
    check_none_runs_inside_an_allocation();
}

TEST(a_reachable_object_is_not_cleaned_up) {
    gc_init();
    struct owner *owner = make_owner(0);
    owner->references[0] = make_owner(1);
    collect_and_clean(3);
    CHECK_EQ(cleaned, 0);
    GC_reachable_here(owner);
}

// 0 owns 1, which reaches itself and owns 3; and the younger 3 owns 2.
static void *build_ownership(void *unused) {
    struct owner *owners[4];
    for (size_t i = 0; i < 4; i++)
        owners[i] = make_owner(i);
    owners[0]->references[0] = closure_of(owners[0]);
    owners[0]->references[1] = owners[1];
    owners[1]->references[0] = closure_of(owners[3]);
    owners[1]->references[1] = closure_of(owners[1]);
    owners[3]->references[0] = owners[2];
    return unused;
}

TEST(an_owner_goes_before_what_it_owns) {
    build_on_a_thread(build_ownership);
    collect_and_clean(6);
    CHECK_EQ(cleaned, 4);
    CHECK_LT(cleaned_in[0], cleaned_in[1]);
    CHECK_LT(cleaned_in[1], cleaned_in[3]);
    CHECK_LT(cleaned_in[3], cleaned_in[2]);
}

// A server that knows its connections, each of which calls back to it.
static void *build_star(void *unused) {
    struct owner *server = make_owner(0);
    void **connections = gc_alloc(1000 * sizeof *connections);
    server->references[0] = (void *)connections;
    for (size_t i = 1; i < 1000; i++) {
        struct owner *connection = connections[i] = make_owner(i);
        connection->references[0] = closure_of(server);
    }
    return unused;
}

TEST(a_large_cycle_goes_within_a_few_collections_oldest_first) {
    build_on_a_thread(build_star);
    collect_and_clean(1);
    CHECK_EQ(cleaned, 1);
    CHECK_EQ(runs[0], 1);
    collect_and_clean(3);
    CHECK_EQ(cleaned, 1000);
}

static int most_are_cleaned(void) {
    gc_cleanup_run_ready();
    return cleaned > MOST_OBJECTS - 100;
}

TEST(the_clock_collects_for_a_program_that_hardly_allocates) {
    build_on_a_thread(build_many);
    CHECK_EQ(gc_get_info().collections, 0);
    housekeep_until(most_are_cleaned, 20);
    CHECK(most_are_cleaned());
}
