// What the scheduler's tests share.
#include "test/rts/harness.h"

#include <stdio.h>
#include <time.h>

#define FINISHED 42

void start(int workers) {
    char flag[32];
    snprintf(flag, sizeof flag, "--rts-wthreads=%d", workers);
    char *argv[] = {"test", RTS_CFG_THREADS ? flag : NULL, NULL};
    int argc = 1 + RTS_CFG_THREADS;
    rts_init(&argc, argv);
}

void run(void) {
    CHECK_EQ(rts_run(), FINISHED);
}

struct rts_result finish(void) {
    rts_stop(FINISHED);
    return rts_done(NULL);
}

struct probe *new_probe(void) {
    static const struct rts_class probe_class = {.name = "Probe"};
    return rts_actor_new(&probe_class, sizeof(struct probe));
}

struct probe *self(void) {
    return rts_self();
}

static struct rts_result step_finish(void *closure, void *argument) {
    (void)closure;
    (void)argument;
    return finish();
}

static struct rts_result step_return(void *closure, void *argument) {
    (void)argument;
    return rts_done(AS_VALUE(ARGUMENTS->number));
}

static struct rts_result step_spin(void *closure, void *argument) {
    (void)argument;
    rts_after(0, closure);
    return rts_done(NULL);
}

const struct rts_class finish_step = {.name = "finish", .step = step_finish};
const struct rts_class return_number = {.name = "return_number", .step = step_return};
const struct rts_class spin_for_ever = {.name = "spin_for_ever", .step = step_spin};

void sleep_ms(int milliseconds) {
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&left, &left))
        continue;
}

void block_until(atomic_bool *flag) {
    for (uint64_t end_ns = gc_now_ns() + 30 * GC_SECOND; !*flag; sleep_ms(1))
        CHECK_LT(gc_now_ns(), end_ns);
}

// SplitMix64.
uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}
