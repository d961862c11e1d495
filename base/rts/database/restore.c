// Rebuilds a program's actors, mailboxes and timers from the image. Time starts anew: no baseline
// is earlier than the restart, so a periodic timer does not make up for all the periods that it
// missed.
#include "restore.h"

#include "codec.h"
#include "gc/barrier.h"
#include "image.h"
#include "message.h"
#include "rts/delivery.h"
#include "rts/durability.h"
#include "rts/future.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "rts/timers.h"
#include "save.h"
#include "version.h"

struct timer {
    struct rts_message *message;
    int64_t wall_clock_ns;
    size_t place;
};

// All NULL afterwards, so that it keeps nothing alive.
static struct restoration {
    B_dict objects; // By id.
    B_dict saved;   // The actors that have run, likewise.
    B_list awaiting;
    struct rts_message_list queued;
    struct timer *timers;
    size_t timer_count, timer_room;
    uint64_t now_ns;
} restoration;

static void *enter(B_dict table, int64_t id, void *object) {
    db_set_dict_value(table, id, object);
    return object;
}

static void *lost(const char *what) {
    return $NEW(B_RuntimeError, $FORMAT("%s was lost when the program restarted", what));
}

// It stays failed if it has no record, as a send from outside an actor may not.
static void *new_message(int64_t id) {
    struct db_message *message = gc_alloc_exact(sizeof *message);
    message->id = id;
    message->message.type = rts_language.message_class;
    message->message.baseline_ns = restoration.now_ns;
    rts_future_end(&message->message, true, lost("the message"));
    return message;
}

static void *new_actor(int64_t id, $SerializableG_class class) {
    struct rts_actor *actor = (struct rts_actor *)class->__deserialize__(NULL, NULL);
    actor->id = id;
    actor->affinity = RTS_ANY_WORKER;
    RTS_TALLY(rts_this_worker, actors_created, 1);
    return actor;
}

static void *resolve(int64_t id, $SerializableG_class class) {
    void *object = db_get_dict_value(restoration.objects, id);
    if (object)
        return object;
    return enter(restoration.objects, id,
                 class == (void *)&B_MsgG_methods ? new_message(id) : new_actor(id, class));
}

static struct rts_message *message_of(struct db_record record) {
    struct rts_message *message = resolve(record.id, (void *)&B_MsgG_methods);
    atomic_store(&message->future, 0);
    return message;
}

static void load_actor(struct db_record record) {
    void *values[DB_ACTOR_VALUES];
    db_decode(record, values, DB_ACTOR_VALUES, resolve);
    struct rts_actor *actor = enter(restoration.saved, record.id, values[DB_SELF]);
    db_image_hold(record.id, actor);
    // There may be fewer workers now.
    actor->affinity =
        record.number > 0 ? (record.number - 1) % rts_worker_count() + 1 : record.number;
    struct rts_message *current = values[DB_CURRENT];
    if (!current)
        return;
    GC_STORE(actor->catcher, values[DB_CATCHER]);
    GC_STORE(current->to, actor);
    GC_STORE(current->cont, values[DB_NEXT_STEP]);
    B_SequenceD_list sequence = B_SequenceD_listG_witness;
    sequence->$class->append(sequence, restoration.awaiting,
                             $NEWTUPLE(2, current, values[DB_AWAITED]));
}

static struct rts_message *load_send(struct db_record record) {
    void *values[DB_SEND_VALUES];
    db_decode(record, values, DB_SEND_VALUES, resolve);
    struct rts_message *message = message_of(record);
    GC_STORE(message->to, values[DB_RECEIVER]);
    GC_STORE(message->cont, values[DB_FIRST_STEP]);
    return message;
}

static void load_timer(struct db_record record) {
    size_t place = restoration.timer_count++;
    if (place == restoration.timer_room) {
        restoration.timer_room = 2 * place + 1;
        restoration.timers =
            gc_realloc(restoration.timers, restoration.timer_room * sizeof(struct timer));
    }
    struct rts_message *message = load_send(record);
    restoration.timers[place] = (struct timer){NULL, record.number, place};
    GC_STORE(restoration.timers[place].message, message);
}

static void load(struct db_record record, void *unused) {
    (void)unused;
    if (record.kind == DB_ACTOR) {
        load_actor(record);
    } else if (record.kind == DB_QUEUED) {
        rts_message_list_append(&restoration.queued, load_send(record));
    } else if (record.kind == DB_TIMER) {
        load_timer(record);
    } else if (record.kind == DB_STARTED) {
        message_of(record);
    } else {
        void *value;
        db_decode(record, &value, 1, resolve);
        rts_future_end(message_of(record), record.kind == DB_EXCEPTION, value);
    }
}

RTS_STEP(fail_connection) {
    return rts_fail(lost("the connection"));
}

// Where construction is a message, an accepted connection without a record has yet to receive it,
// and it carries the address of a handle that is gone.
static bool opens_lost_connection(const struct rts_message *message) {
    const char *class = message->to->type->name;
    return !db_get_dict_value(restoration.saved, message->to->id) &&
           (!strcmp(class, "netQ_TCPListenConnection") ||
            !strcmp(class, "netQ_TLSListenConnection"));
}

static void fill_mailboxes(void) {
    for (int i = 0; i < restoration.awaiting->length; i++) {
        B_tuple pair = restoration.awaiting->data[i];
        rts_restore_await(pair->components[0], pair->components[1]);
    }
    for (struct rts_message *message = restoration.queued.first; message;) {
        if (opens_lost_connection(message))
            GC_STORE(message->cont, RTS_CONT(fail_connection, struct rts_cont));
        message = rts_deliver(rts_this_worker, message);
    }
}

static int compare_timers(const void *left, const void *right) {
    const struct timer *first = left, *second = right;
    if (first->wall_clock_ns != second->wall_clock_ns)
        return first->wall_clock_ns < second->wall_clock_ns ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

// Sorted, since those that are overdue all get the same deadline.
static void set_timers(void) {
    if (!restoration.timer_count)
        return;
    qsort(restoration.timers, restoration.timer_count, sizeof(struct timer), compare_timers);
    int64_t wall_clock_ns = (int64_t)gc_clock_ns(CLOCK_REALTIME);
    uint64_t now_ns = gc_now_ns();
    struct rts_message_list list = {0};
    for (size_t i = 0; i < restoration.timer_count; i++) {
        struct timer timer = restoration.timers[i];
        int64_t left_ns = timer.wall_clock_ns - wall_clock_ns;
        timer.message->baseline_ns = now_ns + (uint64_t)(left_ns > 0 ? left_ns : 0);
        rts_message_list_append(&list, timer.message);
    }
    rts_timers_add(list.first);
}

static void resume(struct db_record record, void *unused) {
    (void)unused;
    ACTON_ACTOR actor = db_get_dict_value(restoration.saved, record.id);
    if (actor)
        actor->$class->__resume__(actor);
}

void db_restore(B_Env env, ACTON_ACTOR root) {
    restoration = (struct restoration){.objects = db_create_dict(),
                                       .saved = db_create_dict(),
                                       .awaiting = B_listG_new(NULL, NULL),
                                       .now_ns = gc_now_ns()};
    rts_restore_ids(db_image_lowest_id());
    enter(restoration.objects, env->$globkey, env);
    enter(restoration.objects, root->$globkey, root);
    db_image_visit(load, NULL);
    db_update_worker_count(env);
    fill_mailboxes();
    set_timers();
    db_image_visit(resume, NULL);
    rts_log(RTS_LOG_INFO, "Restored %ld actors and %zu timers from the database",
            (long)restoration.saved->numelements, restoration.timer_count);
    restoration = (struct restoration){0};
}
