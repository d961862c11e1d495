// Seeded stress of the queue, mailbox, await and parking protocols. test_sanitizer.py runs it under
// ThreadSanitizer too. RTS_SEED picks another seed.
#include <pthread.h>
#include <stdlib.h>

#include "gc/collector.h"
#include "rts/deque.h"
#include "rts/stats.h"
#include "test/rts/harness.h"

static uint64_t seed(void) {
    const char *text = getenv("RTS_SEED");
    return text ? strtoull(text, NULL, 10) : 1;
}

#define ITEMS 300000
#define THIEVES 3

static struct rts_deque deque;
static atomic_char taken[ITEMS];
static atomic_bool emptied;

static void take(struct rts_actor *item) {
    if (item)
        CHECK_EQ(atomic_fetch_add((atomic_char *)item, 1), 0);
}

static void *steal_all(void *unused) {
    while (!emptied)
        take(rts_deque_take_oldest(&deque));
    return unused;
}

TEST(a_deque_gives_out_each_item_once) {
    NEEDS_THREADS();
    SKIP_IF_EMULATED("QEMU on x86-64 lets an acquiring load pass a releasing store; Arm does not");
    gc_init();
    rts_deque_init(&deque);
    pthread_t thieves[THIEVES];
    for (int i = 0; i < THIEVES; i++)
        CHECK_EQ(gc_thread_create(&thieves[i], NULL, steal_all, NULL), 0);

    uint64_t random = seed();
    for (int pushed = 0; pushed < ITEMS;) {
        // Mostly a few, to fight over the last one; now and then enough to outgrow the ring.
        uint64_t burst = next_random(&random) % (next_random(&random) % 5000 ? 4 : 5000);
        for (uint64_t i = 0; i < burst && pushed < ITEMS; i++)
            rts_deque_push(&deque, (struct rts_actor *)&taken[pushed++]);
        for (uint64_t i = next_random(&random) % (2 * burst + 2); i > 0; i--)
            take(i % 4 ? rts_deque_pop_newest(&deque) : rts_deque_take_oldest(&deque));
        if (next_random(&random) % 8 == 0)
            rts_deque_tidy(&deque);
    }
    while (rts_deque_length(&deque))
        take(rts_deque_pop_newest(&deque));
    emptied = true;
    for (int i = 0; i < THIEVES; i++)
        gc_thread_join(thieves[i]);

    for (int i = 0; i < ITEMS; i++)
        CHECK_EQ(taken[i], 1);
    rts_deque_tidy(&deque);
    for (int64_t i = 0; i < deque.ring->capacity; i++)
        CHECK(deque.ring->slots[i] == NULL);
}

// Actors that send, await, fail, move and set timers at random. Each keeps a vector clock in plain
// fields, so ThreadSanitizer sees any two workers that run one actor without a hand-over.
#define NODES 12

struct node {
    struct rts_actor header;
    int index;
    uint64_t random;
    bool running;
    int pinned_to; // Or -1.
    // sent[a][b]: how many messages this node knows that a has sent to b.
    uint32_t sent[NODES][NODES];
    uint32_t received[NODES];
    struct rts_message *kept; // A future from a node of higher index.
    int64_t kept_number;
};

struct letter {
    struct rts_cont header;
    int from; // -1 from a timer or from outside.
    int fuel;
    int64_t number;
    uint32_t sent[NODES][NODES];
};

static struct node *nodes[NODES];
static atomic_long outstanding; // Letters sent and not yet dealt with.
static atomic_long fuel_burnt;
static const struct rts_class receive;

static uint64_t roll(struct node *node, uint64_t sides) {
    return next_random(&node->random) % sides;
}

static struct letter *new_letter(int from, int fuel) {
    outstanding++;
    return RTS_CONT(receive, struct letter, .from = from, .fuel = fuel);
}

static struct rts_message *post(struct node *node, int to, int fuel, int64_t number) {
    struct letter *letter = new_letter(node->index, fuel);
    letter->number = number;
    node->sent[node->index][to]++;
    for (int a = 0; a < NODES; a++)
        for (int b = 0; b < NODES; b++)
            letter->sent[a][b] = node->sent[a][b];
    return rts_send(nodes[to], letter);
}

// FIFO and causal order: all that was sent here before this letter, by anyone, has arrived.
static void check_order(struct node *node, struct letter *letter) {
    if (letter->from < 0)
        return;
    CHECK_EQ(++node->received[letter->from], letter->sent[letter->from][node->index]);
    for (int a = 0; a < NODES; a++) {
        CHECK_GE(node->received[a], letter->sent[a][node->index]);
        for (int b = 0; b < NODES; b++)
            if (letter->sent[a][b] > node->sent[a][b])
                node->sent[a][b] = letter->sent[a][b];
    }
}

static struct node *enter_step(void) {
    struct node *node = rts_self();
    CHECK(node->pinned_to < 0 || node->pinned_to == rts_worker_id());
    return node;
}

// An odd number stands for a letter that is awaited at once and has to fail.
RTS_STEP(conclude) {
    struct node *node = enter_step();
    CHECK(node->running);
    node->running = false;
    outstanding--;
    return ARGUMENTS->number % 2 ? rts_fail("odd") : rts_done(AS_VALUE(ARGUMENTS->number));
}

struct awaiting {
    struct rts_cont header;
    int64_t expected;
    struct call *then;
};

RTS_STEP(check_reply) {
    struct awaiting *awaiting = closure;
    enter_step();
    if (rts_end_try())
        CHECK_EQ(awaiting->expected % 2, 1);
    else
        CHECK_EQ((intptr_t)argument, awaiting->expected);
    return rts_continue(awaiting->then, NULL);
}

static struct rts_result await_reply(struct rts_message *future, int64_t number, void *then) {
    void *check = RTS_CONT(check_reply, struct awaiting, .expected = number, .then = then);
    rts_try(check);
    return rts_await(check, future);
}

RTS_STEP(receive) {
    struct node *node = enter_step();
    struct letter *letter = closure;
    CHECK(!node->running);
    node->running = true;
    check_order(node, letter);
    struct call *then = CALL(conclude, .number = letter->number);
    if (!letter->fuel)
        return rts_continue(then, NULL);
    fuel_burnt++;

    if (node->index % 4 == 0 && roll(node, 16) == 0) {
        node->pinned_to = (int)roll(node, (uint64_t)rts_worker_count() + 1);
        rts_pin(node->pinned_to);
    }
    // Awaits only go to a higher index, so that they form no cycle.
    struct rts_message *future = NULL;
    int64_t number = 2 * (int64_t)roll(node, 1000) + (roll(node, 4) == 0);
    int higher = NODES - 1 - node->index;
    if (higher && roll(node, 2))
        future = post(node, node->index + 1 + (int)roll(node, (uint64_t)higher), 0, number);

    int fuel = letter->fuel - 1;
    int share = roll(node, 4) ? 0 : (int)roll(node, (uint64_t)fuel + 1);
    if (share)
        post(node, (int)roll(node, NODES), share, 0);
    if (roll(node, 64) == 0)
        rts_after((double)roll(node, 300) / 1e6, new_letter(-1, fuel - share));
    else if (fuel > share)
        post(node, (int)roll(node, NODES), fuel - share, 0);

    if (future && number % 2 == 0 && roll(node, 4) == 0) {
        node->kept = future;
        node->kept_number = number;
    } else if (future) {
        return await_reply(future, number, then);
    }
    if (node->kept && roll(node, 2))
        return await_reply(node->kept, node->kept_number, then);
    return rts_continue(then, NULL);
}

#define BURSTS 400
#define FUEL_PER_BURST 150

// Lets the workers run dry between bursts, so that each burst races with their going to sleep. A
// lost wake-up hangs the test.
static void *send_bursts(void *unused) {
    uint64_t random = seed();
    for (int i = 0; i < BURSTS; i++) {
        rts_send(nodes[next_random(&random) % NODES], new_letter(-1, FUEL_PER_BURST));
        while (outstanding)
            sched_yield();
        for (uint64_t end_ns = gc_now_ns() + next_random(&random) % 80000; gc_now_ns() < end_ns;)
            continue;
    }
    finish();
    return unused;
}

static void run_nodes(int workers) {
    NEEDS_THREADS();
    static const struct rts_class node_class = {.name = "Node"};
    start(workers);
    for (int i = 0; i < NODES; i++) {
        nodes[i] = rts_actor_new(&node_class, sizeof(struct node));
        nodes[i]->index = i;
        nodes[i]->random = seed() * NODES + (uint64_t)i;
        nodes[i]->pinned_to = -1;
    }
    pthread_t thread;
    CHECK_EQ(gc_thread_create(&thread, NULL, send_bursts, NULL), 0);
    run();
    gc_thread_join(thread);

    CHECK_EQ(fuel_burnt, BURSTS * FUEL_PER_BURST);
    struct rts_stats stats;
    rts_get_stats(&stats);
    CHECK_EQ(stats.unhandled_exceptions, 0);
}

TEST(random_actors_on_one_worker) {
    run_nodes(1);
}

TEST(random_actors_on_two_workers) {
    run_nodes(2);
}

TEST(random_actors_on_seven_workers) {
    run_nodes(7);
}
