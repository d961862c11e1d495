// Prints the dump. The facts are copied while the world is stopped, and printed afterwards.
#include "rts/dump.h"

#define GC_THREADS 1
#include <gc.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rts/awaits.h"
#include "rts/exit.h"
#include "rts/language.h"
#include "rts/worker.h"

// For the cycles, and again for the other awaits.
#define MOST_LINES 1000

// Not through stdio, whose lock a stuck worker may hold.
#define SAY(...) dprintf(STDERR_FILENO, __VA_ARGS__)

static atomic_bool requested;

void rts_dump_request(void) {
    atomic_store(&requested, true);
    // The watch ticks for as long as one of the workers that it watches is awake.
    uv_async_send(&rts_workers.all[rts_workers.count]->wakeup);
}

struct label {
    char text[sizeof(struct rts_class_name) + sizeof "[-9223372036854775808]"];
};

static struct label label(struct rts_identity actor) {
    struct label label = {"a message that has not been delivered"};
    if (actor.class_name)
        snprintf(label.text, sizeof label.text, "%s[%" PRId64 "]",
                 rts_spell_class(actor.class_name).text, actor.id);
    return label;
}

static void print_worker(struct rts_worker *worker, struct rts_identity running) {
    static const char *const activities[] = {
        [RTS_ABSENT] = "is not running",
        [RTS_WORKING] = "is between steps or in an I/O callback",
        [RTS_SEARCHING] = "is idle",
        [RTS_SLEEPING] = "is idle",
    };
    if (running.class_name)
        SAY("  Worker %d runs %s%s\n", worker->id, label(running).text,
            rts_peek(&worker->stalled) ? ", in a long step" : "");
    else
        SAY("  Worker %d %s\n", worker->id, activities[rts_peek(&worker->meter.activity)]);
}

static void print_await(const struct rts_await *await, size_t *lines) {
    if (++*lines <= MOST_LINES)
        SAY("  %s awaits %s\n", label(await->waiter).text, label(await->awaited).text);
}

static void print_rest(size_t lines) {
    if (lines > MOST_LINES)
        SAY("  and %zu more\n", lines - MOST_LINES);
}

static void print_cycles(struct rts_awaits awaits) {
    size_t lines = 0;
    for (const struct rts_await *first = awaits.items; first < awaits.items + awaits.count;
         first++) {
        if (!first->starts_cycle)
            continue;
        if (lines < MOST_LINES)
            SAY("Cycle of awaits:\n");
        const struct rts_await *member = first;
        do
            print_await(member, &lines);
        while ((member = member->next) != first);
    }
    print_rest(lines);
}

// Those at the head of a line come first, since they name the actor that holds it up.
static void print_other_awaits(struct rts_awaits awaits) {
    size_t lines = 0;
    for (int heads = true; heads >= false; heads--) {
        for (size_t i = 0; i < awaits.count; i++) {
            const struct rts_await *await = &awaits.items[i];
            if (await->in_cycle || (!await->next) != heads)
                continue;
            if (lines == 0)
                SAY("Awaits outside cycles:\n");
            print_await(await, &lines);
        }
    }
    print_rest(lines);
}

void rts_dump_if_requested(void) {
    if (!atomic_load(&requested) || !atomic_exchange(&requested, false))
        return;
    struct rts_identity running[rts_workers.count + 1];
    GC_stop_world_external();
    for (int id = 0; id <= rts_workers.count; id++)
        running[id] = rts_identify(rts_workers.all[id]->running);
    struct rts_awaits awaits = rts_awaits_find();
    GC_start_world_external();

    SAY("-- 8< --------- DUMP -------------------------\n");
    for (int id = 0; id <= rts_workers.count; id++)
        print_worker(rts_workers.all[id], running[id]);
    SAY("Actors that await: %zu\n", awaits.count);
    if (awaits.items) {
        rts_awaits_link(awaits);
        print_cycles(awaits);
        print_other_awaits(awaits);
    }
    SAY("-- 8< --------- END DUMP ---------------------\n");
    rts_awaits_free(awaits);
    if (rts_get_scheduled_exit_signal() == SIGQUIT)
        rts_exit_by_signal(SIGQUIT);
}
