// Makes records durable. Whoever finds the journal free writes all that waits, its own included.
#include "store.h"

#include <stdlib.h>
#include <uv.h>

#include "cells.h"
#include "gc/collector.h"
#include "image.h"
#include "journal.h"
#include "rts/runtime.h"
#include "rts/thread.h"
#include "thread.h"

#define UPKEEP_MS 1000

// The lock guards these and the image. The journal belongs to the thread that set `writing`.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t written;
    struct db_buffer waiting;
    uint64_t commits, durable_commits;
    bool started, writing, failed;
    bool upkeep_is_due;
} store = {.lock = PTHREAD_MUTEX_INITIALIZER, .written = PTHREAD_COND_INITIALIZER};

// With the lock, which it lets go meanwhile.
static void write_waiting(void) {
    bool as_checkpoint = db_journal_is_long() || (store.upkeep_is_due && db_cells_take_repair());
    as_checkpoint |= !store.started;
    store.upkeep_is_due = false;
    struct db_buffer entry = store.waiting;
    store.waiting = (struct db_buffer){0};
    uint64_t commits = store.commits;
    if (as_checkpoint) {
        entry.size = 0; // The image has those records already.
        db_image_checkpoint(&entry);
    }
    store.writing = true;
    pthread_mutex_unlock(&store.lock);
    bool written = as_checkpoint ? db_journal_checkpoint(db_view_of(&entry))
                   : entry.size  ? db_journal_append(db_view_of(&entry))
                                 : db_journal_confirm();
    free(entry.data);
    pthread_mutex_lock(&store.lock);
    store.writing = false;
    store.failed = !written;
    if (written)
        store.durable_commits = commits;
    pthread_cond_broadcast(&store.written);
}

// Returns its argument if that commit is durable, or NULL.
static void *await_commit(void *commit) {
    pthread_mutex_lock(&store.lock);
    while (store.durable_commits < *(uint64_t *)commit && !store.failed) {
        if (store.writing)
            pthread_cond_wait(&store.written, &store.lock);
        else
            write_waiting();
    }
    bool durable = store.durable_commits >= *(uint64_t *)commit;
    pthread_mutex_unlock(&store.lock);
    return durable ? commit : NULL;
}

bool db_store_commit(struct db_view records, struct rts_actor *const actors[], size_t actor_count) {
    pthread_mutex_lock(&store.lock);
    db_image_apply(records);
    for (size_t i = 0; i < actor_count; i++)
        db_image_hold(actors[i]->id, actors[i]);
    db_put_raw(&store.waiting, records);
    uint64_t commit = ++store.commits;
    pthread_mutex_unlock(&store.lock);
    return gc_call_blocking(await_commit, &commit);
}

// An idle program too has to refill a server that comes back, and to notice its successor.
static void *keep_up(void *unused) {
    rts_thread_set_name("DB upkeep");
    while (uv_sleep(UPKEEP_MS), !rts_is_stopping()) {
        pthread_mutex_lock(&store.lock);
        store.upkeep_is_due = true;
        if (!store.writing && !store.failed)
            write_waiting();
        pthread_mutex_unlock(&store.lock);
    }
    return unused;
}

bool db_store_open(struct db_program program) {
    return db_journal_open(program, db_image_apply);
}

bool db_store_start(void) {
    pthread_mutex_lock(&store.lock);
    store.upkeep_is_due = true;
    write_waiting();
    bool started = store.started = !store.failed;
    pthread_mutex_unlock(&store.lock);
    db_start_thread(keep_up);
    return started;
}

void db_store_visit(void (*visit)(struct db_record record, void *context), void *context) {
    pthread_mutex_lock(&store.lock);
    if (store.started)
        db_image_visit(visit, context);
    pthread_mutex_unlock(&store.lock);
}
