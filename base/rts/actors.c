// Acton's actors, messages and workers, in terms of the scheduler's.
#include <stddef.h>

#include "acton_rts.h"
#include "rts/actor.h"
#include "rts/base.h"
#include "rts/database/database.h"
#include "rts/database/message.h"
#include "rts/io.h"
#include "rts/rts.h"
#include "rts/worker.h"

#define ASSERT_SAME_OFFSET(acton, acton_member, ours, our_member)                                  \
    _Static_assert(offsetof(acton, acton_member) == offsetof(ours, our_member), #acton_member)

ASSERT_SAME_OFFSET(struct B_Env, $affinity, struct rts_actor, affinity);
ASSERT_SAME_OFFSET(struct B_Env, $globkey, struct rts_actor, id);
ASSERT_SAME_OFFSET(__typeof__(*acton_self()), $affinity, struct rts_actor, affinity);
ASSERT_SAME_OFFSET(__typeof__(*acton_self()), $globkey, struct rts_actor, id);
ASSERT_SAME_OFFSET(struct $ContG_class, __call__, struct rts_class, step);
ASSERT_SAME_OFFSET($R, cont, struct rts_result, next);
ASSERT_SAME_OFFSET($R, value, struct rts_result, value);
_Static_assert((int)$RDONE == RTS_DONE && (int)$RFAIL == RTS_FAIL && (int)$RCONT == RTS_CONTINUE &&
                   (int)$RWAIT == RTS_AWAIT,
               "the outcomes of a step are the same");
_Static_assert(SHARED_RQ == RTS_ANY_WORKER, "an extension may store SHARED_RQ as an affinity");

// An I/O actor pins itself to the worker that runs its first message. That is its creator's, so all
// of a server's connections would end up on one. So the classes that have pinned themselves are
// kept here, and their later actors start on a worker with little I/O. A lost entry is learned
// again.
#define IO_CLASS_BITS 6
static const void *_Atomic io_classes[1 << IO_CLASS_BITS];

static const void *_Atomic *io_class_slot(const void *class) {
    return &io_classes[(uintptr_t)class * UINT64_C(0x9e3779b97f4a7c15) >> (64 - IO_CLASS_BITS)];
}

void *acton_init_actor(void *memory) {
    struct rts_actor *actor = memory;
    rts_init_actor(actor);
    if (RTS_UNLIKELY(rts_peek(io_class_slot(actor->type)) == actor->type))
        actor->affinity = rts_choose_io_worker();
    return actor;
}

B_Msg $ASYNC(ACTON_ACTOR to, $Cont first) {
    if (DB_SUPPORTED)
        return (B_Msg)rts_send_sized(to, first, sizeof(struct db_message));
    return (B_Msg)rts_send(to, first);
}

B_Msg $AFTER(B_float seconds, $Cont first) {
    if (DB_SUPPORTED)
        return (B_Msg)rts_after_sized(seconds->val, first, sizeof(struct db_message));
    return (B_Msg)rts_after(seconds->val, first);
}

$R $PUSH_C($Cont body) {
    rts_try(body);
    return $R_CONT(body, B_True);
}

void $DROP_C(void) {
    rts_end_try();
}

B_BaseException $POP_C(void) {
    return rts_end_try();
}

WorkerCtx get_wctx(void) {
    return rts_this_worker ? wctxs[rts_this_worker->id] : NULL;
}

int get_wtid(void) {
    return rts_worker_id();
}

void pin_actor_affinity(void) {
    if (!RTS_CFG_THREADS)
        return;
    struct rts_actor *self = (struct rts_actor *)acton_self();
    rts_pin_actor(self, rts_worker_id());
    rts_poke(io_class_slot(self->type), self->type);
}

void set_actor_affinity(int worker_id) {
    struct rts_actor *self = (struct rts_actor *)acton_self();
    if (worker_id == SHARED_RQ)
        self->affinity = RTS_ANY_WORKER;
    else if (RTS_CFG_THREADS && !rts_pin_actor(self, worker_id))
        RAISE(B_ValueError, $FORMAT("there is no worker %d", worker_id));
}

uv_loop_t *get_uv_loop(void) {
    return rts_loop();
}

#undef alloc_buffer
void alloc_buffer(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
    (void)handle;
    *buffer = uv_buf_init(gc_alloc_atomic(size), (unsigned)size);
}

int acton_sync_pause_begin(void) {
    return rts_pause_begin() ? 0 : -1;
}

void acton_sync_pause_end(void) {
    rts_pause_end();
}
