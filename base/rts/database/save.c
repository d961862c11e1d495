// Says what a commit changes, as records: the actor, its message, the actors that it has
// constructed and its sends. An actor whose constructor has not run needs none, since references
// name the class.
#include "save.h"

#include "codec.h"
#include "gc/barrier.h"
#include "message.h"
#include "rts/base.h"
#include "store.h"
#include "version.h"

#define CLOCK_STEP_NS ((int64_t)GC_MILLISECOND)

// The offset follows only steps of the wall clock, so that equal deadlines stay equal.
static int64_t wall_clock_ns(uint64_t monotonic_ns) {
    static _Atomic int64_t offset_ns;
    uint64_t before_ns = gc_now_ns();
    int64_t measured_ns = (int64_t)(gc_clock_ns(CLOCK_REALTIME) - before_ns);
    bool prompt = (int64_t)(gc_now_ns() - before_ns) < CLOCK_STEP_NS / 2;
    int64_t known_ns = rts_peek(&offset_ns);
    if (!known_ns || (prompt && llabs(measured_ns - known_ns) > CLOCK_STEP_NS))
        rts_poke(&offset_ns, known_ns = measured_ns);
    return (int64_t)monotonic_ns + known_ns;
}

static struct db_record record_for(struct rts_message *message, enum db_kind kind) {
    return (struct db_record){.id = db_message_id(message), .kind = kind};
}

static void put_send(struct db_buffer *records, struct rts_message *send, bool is_timer) {
    struct db_record record = record_for(send, is_timer ? DB_TIMER : DB_QUEUED);
    record.number = is_timer ? wall_clock_ns(send->baseline_ns) : 0;
    void *values[DB_SEND_VALUES] = {[DB_RECEIVER] = send->to, [DB_FIRST_STEP] = send->cont};
    db_encode(records, record, values, DB_SEND_VALUES);
}

// A zero-initialized struct is an empty commit.
struct commit {
    struct db_buffer records;
    struct rts_actor **actors; // Those with a record. Collected memory, so that they stay alive.
    size_t actor_count, actor_capacity;
};

// `future` is NULL unless the actor awaits.
static void put_actor(struct commit *commit, struct rts_actor *actor, void *next, void *future) {
    void *values[DB_ACTOR_VALUES] = {[DB_SELF] = actor};
    if (future) {
        values[DB_CURRENT] = actor->queue;
        values[DB_NEXT_STEP] = next;
        values[DB_AWAITED] = future;
        values[DB_CATCHER] = actor->catcher;
    }
    struct db_record record = {.id = actor->id, .kind = DB_ACTOR, .number = actor->affinity};
    db_encode(&commit->records, record, values, DB_ACTOR_VALUES);

    if (commit->actor_count == commit->actor_capacity) {
        commit->actor_capacity = 2 * commit->actor_capacity + 1;
        commit->actors = gc_realloc(commit->actors, commit->actor_capacity * sizeof(void *));
    }
    GC_STORE(commit->actors[commit->actor_count++], actor);
}

static void put_new_actors_and_sends(struct commit *commit, struct rts_actor *actor) {
    for (struct rts_actor *new_actor; (new_actor = db_pop_new_actor(actor));)
        put_actor(commit, new_actor, NULL, NULL);
    for (struct rts_message *send = actor->last_send; send;) {
        send = send->next;
        put_send(&commit->records, send, send->baseline_ns != actor->queue->baseline_ns);
        if (send == actor->last_send)
            break;
    }
}

static bool write_commit(struct commit *commit) {
    bool durable =
        db_store_commit(db_view_of(&commit->records), commit->actors, commit->actor_count);
    free(commit->records.data);
    return durable;
}

bool db_save_commit(struct rts_actor *actor, enum rts_outcome outcome, void *next, void *value) {
    struct commit commit = {0};
    put_actor(&commit, actor, next, outcome == RTS_AWAIT ? value : NULL);
    if (outcome == RTS_AWAIT) {
        db_put_record(&commit.records, record_for(actor->queue, DB_STARTED));
    } else {
        enum db_kind kind = outcome == RTS_FAIL ? DB_EXCEPTION : DB_RESULT;
        db_encode(&commit.records, record_for(actor->queue, kind), &value, 1);
    }
    put_new_actors_and_sends(&commit, actor);
    return write_commit(&commit);
}

bool db_save_construction(struct rts_actor *stand_in) {
    struct commit commit = {0};
    put_new_actors_and_sends(&commit, stand_in);
    return write_commit(&commit);
}

void db_save_first_message(struct rts_actor *env, struct rts_message *first) {
    struct commit commit = {0};
    put_actor(&commit, env, NULL, NULL);
    put_send(&commit.records, first, false);
    write_commit(&commit); // If it fails, so does the commit of `first`.
}
