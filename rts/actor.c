// What a step can do: make actors, send, set timers, catch exceptions and pin its actor.
#include "rts/actor.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "rts/delivery.h"
#include "rts/durability.h"
#include "rts/future.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "rts/outbox.h"

#define FIRST_ID (-11) // Acton expects its Env actor to have this one, and its root the next.
#define IDS_PER_RANGE 4096

// Some 126 years: keeps the deadline from overflowing.
#define LONGEST_DELAY_NS 4e18

_Static_assert(sizeof(struct rts_actor) == RTS_CFG_ACTOR_HEADER_BYTES,
               "Acton's compiler fixes the size of the header");
_Static_assert(sizeof(struct rts_message) == 3 * GC_GRANULE, "a message is three granules");

static void report_text(struct rts_actor *actor, void *exception) {
    rts_print_unhandled(actor->type->name, actor->id, exception);
}

static const struct rts_class message_class = {.name = "Msg"};
static const struct rts_class catcher_class = {.name = "Catcher"};

struct rts_language rts_language = {
    .message_class = &message_class,
    .catcher_class = &catcher_class,
    .report_unhandled = report_text,
};

struct rts_class_name rts_spell_class(const char *name) {
    struct rts_class_name spelled = {0};
    memcpy(spelled.text, name, strnlen(name, sizeof spelled.text - 1));
    if (rts_language.unmangle)
        rts_language.unmangle(spelled.text);
    return spelled;
}

void rts_print_unhandled(const char *class_name, int64_t actor_id, const char *exception) {
    fprintf(stderr, RTS_UNHANDLED_HEADING "\n  %s\n", class_name, actor_id, exception);
}

static _Atomic int64_t next_id_range = FIRST_ID;
static _Thread_local int64_t next_id, end_of_ids;

int64_t rts_new_id(void) {
    if (RTS_UNLIKELY(next_id == end_of_ids)) {
        next_id = atomic_fetch_sub_explicit(&next_id_range, IDS_PER_RANGE, memory_order_relaxed);
        end_of_ids = next_id - IDS_PER_RANGE;
    }
    return next_id--;
}

void rts_restore_ids(int64_t id) {
    if (id <= rts_peek(&next_id_range))
        rts_poke(&next_id_range, id - 1);
    next_id = end_of_ids;
}

void rts_init_actor(struct rts_actor *actor) {
    actor->affinity = RTS_ANY_WORKER;
    actor->id = rts_new_id();
    RTS_TALLY(rts_this_worker, actors_created, 1);
}

void *rts_actor_new(const struct rts_class *type, size_t bytes) {
    if (bytes < sizeof(struct rts_actor))
        rts_fatal(NULL, "An actor of class %s must start with a struct rts_actor.", type->name);
    struct rts_actor *actor = gc_alloc_exact(bytes);
    actor->type = type;
    rts_init_actor(actor);
    return actor;
}

void *rts_self(void) {
    return rts_this_worker ? rts_this_worker->running : NULL;
}

static struct rts_actor *required_self(const char *function) {
    struct rts_actor *self = rts_self();
    if (RTS_UNLIKELY(!self))
        rts_fatal(NULL, "%s() was called outside an actor.", function);
    return self;
}

static inline struct rts_message *new_message(struct rts_actor *to, struct rts_cont *first,
                                              uint64_t baseline_ns, size_t bytes) {
    struct rts_message *message = gc_alloc_exact(bytes);
    message->type = rts_language.message_class;
    message->to = to;
    message->cont = first;
    message->baseline_ns = baseline_ns;
    return message;
}

static inline struct rts_message *buffer_send(struct rts_actor *self, struct rts_message *message) {
    rts_outbox_insert(self, self->last_send, message);
    return message;
}

static __attribute__((noinline)) struct rts_message *send_now(void *actor, void *first,
                                                              size_t bytes) {
    struct rts_message *message = new_message(actor, first, gc_now_ns(), bytes);
    rts_deliver(rts_this_worker, message);
    return message;
}

static inline __attribute__((always_inline)) struct rts_message *
send_message(void *actor, void *first, size_t bytes) {
    struct rts_actor *self = rts_self();
    if (RTS_UNLIKELY(!self))
        return send_now(actor, first, bytes);
    return buffer_send(self, new_message(actor, first, self->queue->baseline_ns, bytes));
}

struct rts_message *rts_send(void *actor, void *first) {
    return send_message(actor, first, sizeof(struct rts_message));
}

struct rts_message *rts_send_sized(void *actor, void *first, size_t bytes) {
    return send_message(actor, first, bytes);
}

static uint64_t add_delay(uint64_t baseline_ns, double seconds) {
    double delay_ns = seconds * (double)GC_SECOND;
    if (delay_ns > 0)
        return baseline_ns +
               (uint64_t)(delay_ns < LONGEST_DELAY_NS ? delay_ns + 0.5 : LONGEST_DELAY_NS);
    if (delay_ns < 0)
        return -delay_ns < (double)baseline_ns ? baseline_ns - (uint64_t)-delay_ns : 0;
    return baseline_ns; // Also for a delay that is not a number.
}

static inline __attribute__((always_inline)) struct rts_message *
send_later(double seconds, void *first, size_t bytes) {
    struct rts_actor *self = required_self("rts_after");
    uint64_t due_ns = add_delay(self->queue->baseline_ns, seconds);
    return buffer_send(self, new_message(self, first, due_ns, bytes));
}

struct rts_message *rts_after(double seconds, void *first) {
    return send_later(seconds, first, sizeof(struct rts_message));
}

struct rts_message *rts_after_sized(double seconds, void *first, size_t bytes) {
    return send_later(seconds, first, bytes);
}

struct rts_message *rts_after_now_sized(double seconds, void *first, size_t bytes) {
    struct rts_actor *self = required_self("rts_after");
    return buffer_send(self, new_message(self, first, add_delay(gc_now_ns(), seconds), bytes));
}

struct rts_message *rts_new_completed_message(void *value, size_t bytes) {
    struct rts_message *message = new_message(NULL, NULL, 0, bytes);
    message->value = value;
    atomic_init(&message->future, RTS_FUTURE_RESULT);
    return message;
}

void rts_begin_buffering_sends(void) {
    static const struct rts_class stand_in_class = {.name = "(no actor)"};
    assert(rts_this_worker && !rts_self());
    struct rts_actor *stand_in = gc_alloc_exact(sizeof *stand_in);
    stand_in->type = &stand_in_class;
    stand_in->queue = new_message(stand_in, NULL, gc_now_ns(), sizeof(struct rts_message));
    rts_this_worker->running = stand_in;
}

void rts_end_buffering_sends(void) {
    struct rts_message *sends = rts_outbox_take(rts_this_worker->running);
    rts_this_worker->running = NULL;
    while (sends)
        sends = rts_deliver(rts_this_worker, sends);
}

void rts_try(void *handler) {
    struct rts_actor *self = required_self(__func__);
    struct rts_catcher *catcher = gc_alloc_exact(sizeof *catcher);
    catcher->type = rts_language.catcher_class;
    catcher->outer = self->catcher;
    catcher->handler = handler;
    GC_STORE(self->catcher, catcher);
}

void *rts_end_try(void) {
    struct rts_actor *self = required_self(__func__);
    struct rts_catcher *catcher = self->catcher;
    if (RTS_UNLIKELY(!catcher))
        rts_fatal(NULL, "rts_end_try() was called without rts_try().");
    GC_STORE(self->catcher, catcher->outer);
    return catcher->exception;
}

bool rts_pin(int worker_id) {
    return rts_pin_actor(required_self(__func__), worker_id);
}

bool rts_pin_actor(struct rts_actor *actor, int worker_id) {
    if (worker_id < 0 || worker_id > rts_workers.count)
        return false;
    actor->affinity = worker_id;
    if (worker_id != rts_this_worker->id)
        rts_meter_interrupt(&rts_this_worker->meter);
    return true;
}
