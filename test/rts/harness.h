// What the scheduler's tests share. A case calls start(), sends its first messages and calls run().
#pragma once

#include <stdatomic.h>

#include "acton_rts.h"
#include "gc/clock.h"
#include "test/check.h"

// Starts the runtime with that many workers, where the build has threads.
void start(int workers);

// Runs until a step calls finish().
void run(void);
struct rts_result finish(void);

// An actor with a few fields for any use.
struct probe {
    struct rts_actor header;
    int64_t count;
    int64_t last;
    struct probe *peer;
};
struct probe *new_probe(void);
struct probe *self(void);

// A continuation with a few fields for any use.
struct call {
    struct rts_cont header;
    int64_t number;
    struct probe *probe;
    struct rts_message *future;
};
#define CALL(step, ...) RTS_CONT(step, struct call, __VA_ARGS__)
#define ARGUMENTS ((struct call *)closure)

// Steps: calls finish(); returns `number`; sends itself to the same actor for ever.
extern const struct rts_class finish_step, return_number, spin_for_ever;

#define AS_VALUE(number) ((void *)(intptr_t)(number))

void sleep_ms(int milliseconds);

// Blocks until the flag is set; fails the test if that takes half a minute.
void block_until(atomic_bool *flag);

// Seeded; `state` may start as anything.
uint64_t next_random(uint64_t *state);

#define NEEDS_THREADS()                                                                            \
    if (!RTS_CFG_THREADS)                                                                          \
    SKIP("the build has no threads")
