// Constructs actors. A constructor is a plain call on its creator's stack, and the nested calls
// below one outermost constructor are a transaction: nothing of it remains if any of them fails.
//
// The creator stays the scheduler's running actor, so each send goes straight into its outbox, with
// its baseline. The transaction only remembers two positions there, and allocates nothing unless an
// actor has a finalizer:
//
//   earlier sends | startup messages, in order of completion | the constructors' other sends
//                 ^ last_earlier_send                        ^ last_startup
#include "gc/cleanup.h"
#include "rts/actor.h"
#include "rts/database/database.h"
#include "rts/layer.h"
#include "rts/logging.h"
#include "rts/outbox.h"
#include "rts/worker.h"

struct pending_finalizer {
    struct pending_finalizer *next;
    void *actor;
    GC_finalization_proc finalizer;
};

// One for each worker, which alone uses it. Uncollectable, so its stores need no write barrier.
struct construction {
    unsigned depth;                        // 0 outside a transaction, when the rest is zero too.
    bool has_stand_in;                     // The transaction began outside a step.
    B_Actor self;                          // The actor whose constructor is the innermost.
    struct rts_message *last_earlier_send; // NULL if there is none.
    struct rts_message *last_startup;      // `last_earlier_send` if there is none.
    struct rts_actor *last_earlier_actor;  // Of those that the database has yet to save, or NULL.
    B_BaseException failure;               // The first one.
    struct pending_finalizer *first_finalizer, *last_finalizer;
};

void acton_init_construction(void) {
    for (int id = 0; id <= rts_workers.count; id++)
        rts_workers.all[id]->language_context =
            GC_malloc_uncollectable(sizeof(struct construction));
}

static struct construction *get_construction(void) {
    return rts_this_worker->language_context;
}

B_Actor acton_self(void) {
    if (!rts_this_worker)
        return NULL;
    struct construction *construction = get_construction();
    return construction->depth > 0 ? construction->self : (B_Actor)rts_this_worker->running;
}

void acton_set_self(B_Actor actor) {
    struct construction *construction = get_construction();
    if (construction->depth > 0)
        construction->self = actor;
    else
        rts_this_worker->running = (struct rts_actor *)actor;
}

B_Actor $ConstructionBegin(void) {
    struct rts_worker *worker = rts_this_worker;
    if (RTS_UNLIKELY(!worker))
        rts_fatal(NULL, "An actor was constructed on a thread that is not a worker.");
    struct construction *construction = get_construction();
    if (RTS_UNLIKELY(construction->failure))
        $RAISE(construction->failure);
    if (construction->depth++ > 0)
        return construction->self;

    construction->self = (B_Actor)worker->running;
    if (RTS_UNLIKELY(!worker->running)) {
        rts_begin_buffering_sends();
        construction->has_stand_in = true;
    }
    assert(worker->running);
    construction->last_earlier_send = construction->last_startup = worker->running->last_send;
    if (DB_SUPPORTED)
        construction->last_earlier_actor = db_get_last_new_actor(worker->running);
    return construction->self;
}

B_NoneType $ConstructionEnter(B_Actor actor) {
    get_construction()->self = actor;
    if (DB_SUPPORTED)
        db_note_new_actor(rts_this_worker->running, (struct rts_actor *)actor);
    return B_None;
}

void $InstallFinalizer(void *actor, GC_finalization_proc finalizer) {
    struct construction *construction = rts_this_worker ? get_construction() : NULL;
    if (!construction || construction->depth == 0) {
        gc_cleanup_register(actor, finalizer);
        return;
    }
    struct pending_finalizer *pending = gc_alloc_exact(sizeof *pending);
    *pending = (struct pending_finalizer){NULL, actor, finalizer};
    if (construction->last_finalizer)
        GC_STORE(construction->last_finalizer->next, pending);
    else
        construction->first_finalizer = pending;
    construction->last_finalizer = pending;
}

B_NoneType $ConstructionStartup(B_Actor actor) {
    if (actor->$class->__startup__ == B_ActorD___startup__)
        return B_None;
    struct construction *construction = get_construction();
    struct rts_actor *creator = rts_this_worker->running;
    struct rts_message *previous = creator->last_send;
    struct rts_message *startup = (struct rts_message *)actor->$class->__startup__(actor);
    assert(creator->last_send == startup);
    if (previous != construction->last_startup) {
        rts_outbox_truncate(creator, previous);
        rts_outbox_insert(creator, construction->last_startup, startup);
    }
    construction->last_startup = startup;
    return B_None;
}

// Commits the transaction, or rolls it back and returns its failure.
static B_BaseException end_transaction(struct construction *construction) {
    struct construction ended = *construction;
    *construction = (struct construction){0};
    if (RTS_UNLIKELY(ended.failure))
        rts_outbox_truncate(rts_this_worker->running, ended.last_earlier_send);
    else
        // In order of creation, from which the collector infers who owns whom in a cycle.
        for (struct pending_finalizer *item = ended.first_finalizer; item; item = item->next)
            gc_cleanup_register(item->actor, item->finalizer);
    if (DB_SUPPORTED && ended.failure)
        db_discard_new_actors(rts_this_worker->running, ended.last_earlier_actor);
    else if (DB_SUPPORTED && ended.has_stand_in)
        db_commit_stand_in(rts_this_worker->running);
    if (RTS_UNLIKELY(ended.has_stand_in))
        rts_end_buffering_sends();
    return ended.failure;
}

// Leaves the innermost constructor. Returns the failure of a transaction that this ends.
static B_BaseException leave_constructor(struct construction *construction, B_Actor creator) {
    assert(construction->depth > 0);
    construction->self = creator;
    return --construction->depth == 0 ? end_transaction(construction) : NULL;
}

B_NoneType $ConstructionEnd(B_Actor creator) {
    B_BaseException failure = leave_constructor(get_construction(), creator);
    if (RTS_UNLIKELY(failure))
        $RAISE(failure);
    return B_None;
}

B_NoneType $ConstructionAbort(B_Actor creator, B_BaseException exception) {
    struct construction *construction = get_construction();
    if (!construction->failure)
        construction->failure = exception;
    leave_constructor(construction, creator);
    return B_None;
}
