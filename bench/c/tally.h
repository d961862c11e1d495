// An actor that adds up a known number of values, then passes the total on or prints it.
#pragma once

#include <stdio.h>

#include "acton_rts.h"

struct tally {
    struct rts_actor actor;
    long waiting;
    long total;
    struct tally *parent; // NULL for the one that prints its total and ends the program.
};

struct addition {
    struct rts_cont cont;
    struct tally *tally;
    long value;
};

static inline void tally_send(struct tally *tally, long value);

RTS_STEP(tally_add) {
    const struct addition *addition = closure;
    struct tally *tally = addition->tally;
    tally->total += addition->value;
    if (--tally->waiting > 0)
        return rts_done(NULL);
    if (tally->parent != NULL) {
        tally_send(tally->parent, tally->total);
    } else {
        printf("%ld\n", tally->total);
        rts_stop(0);
    }
    return rts_done(NULL);
}

static inline void tally_send(struct tally *tally, long value) {
    rts_send(tally, RTS_CONT(tally_add, struct addition, .tally = tally, .value = value));
}

static inline struct tally *tally_new(long values, struct tally *parent) {
    static const struct rts_class tally_class = {.name = "Tally"};
    struct tally *tally = rts_actor_new(&tally_class, sizeof *tally);
    tally->waiting = values;
    tally->parent = parent;
    return tally;
}
