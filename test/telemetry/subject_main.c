// The program that the telemetry tests watch. It does what its arguments name, in order, prints
// "ready" with its GcInfo, and then idles until it is told to end.
#include <gc.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acton_rts.h"
#include "gc/collector.h"
#include "telemetry/encoded.h"

#define BACKLOG 100

static const struct rts_class subject_class = {.name = "FAQ_Subject"};
static void *volatile kept;
static void *volatile dropped;
static atomic_int stuck_workers;

static void *new_actor(void) {
    return rts_actor_new(&subject_class, sizeof(struct rts_actor));
}

#define STEP(name) RTS_CONT(name, struct rts_cont, NULL)

// Keeps 4 MiB alive and makes 64 MiB of garbage.
static void churn(void) {
    for (int i = 0; i < 1 << 16; i++) {
        void **link = gc_alloc_exact(64);
        *link = kept;
        kept = link;
    }
    for (int i = 0; i < 1 << 20; i++)
        dropped = gc_alloc_exact(64);
    gc_collect();
}

RTS_STEP(nothing) {
    return rts_done(NULL);
}

RTS_STEP(failing) {
    return rts_fail("on purpose");
}

RTS_STEP(collecting) {
    gc_collect();
    rts_after(0.005, STEP(collecting));
    return rts_done(NULL);
}

// Awaits a timer of its own, which cannot fire while it waits.
RTS_STEP(blocking) {
    return rts_await(STEP(nothing), rts_after(3600, STEP(nothing)));
}

RTS_STEP(sticking) {
    if (atomic_fetch_add(&stuck_workers, 1) == rts_worker_count())
        puts("stuck");
    for (;;)
        sleep(1);
}

struct placement {
    struct rts_cont cont;
    int worker_id;
};

RTS_STEP(moving) {
    rts_pin(((struct placement *)closure)->worker_id);
    return rts_continue(STEP(sticking), NULL);
}

static void print_hex(const char *name, void *(*encode)(size_t *)) {
    size_t size = 0;
    unsigned char *data = encode(&size);
    printf(" %s=", name);
    for (size_t i = 0; i < size; i++)
        printf("%02x", data[i]);
    free(data);
}

#define PRINT_number(name) printf(" " #name "=%" PRIu64, info.name);
#define PRINT_flag(name) printf(" " #name "=%d", info.name);
#define PRINT_text(name) printf(" " #name "=%s", info.name);
#define PRINT_texts(name)
#define PRINT_optional(name)
#define PRINT(type, name, number, meaning) PRINT_##type(name)

static void print_ready(void) {
    struct gc_info info = gc_get_info();
    printf("ready");
    GC_INFO_FIELDS(PRINT)
    print_hex("gc_info", telemetry_encode_gc_info);
    print_hex("snapshot", telemetry_encode_snapshot);
    printf("\n");
}

static void perform(const char *deed) {
    if (strcmp(deed, "churn") == 0) {
        churn();
    } else if (strcmp(deed, "collect") == 0) {
        rts_send(new_actor(), STEP(collecting));
    } else if (strcmp(deed, "freeze") == 0) {
        GC_disable();
    } else if (strcmp(deed, "fail") == 0) {
        rts_send(new_actor(), STEP(failing));
    } else if (strcmp(deed, "backlog") == 0) {
        static void *volatile blocked;
        blocked = new_actor();
        for (int i = 0; i < BACKLOG; i++)
            rts_send(blocked, i == 0 ? STEP(blocking) : STEP(nothing));
    } else if (strcmp(deed, "stick") == 0) {
        for (int id = 0; id <= rts_worker_count(); id++)
            rts_send(new_actor(), RTS_CONT(moving, struct placement, .worker_id = id));
    } else if (strcmp(deed, "exit") == 0) {
        rts_stop(0);
    } else {
        abort();
    }
}

struct script {
    struct rts_cont cont;
    char **deeds;
};

RTS_STEP(performing) {
    for (char **deed = ((struct script *)closure)->deeds; *deed; deed++)
        perform(*deed);
    print_ready();
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    rts_init(&argc, argv);
    rts_send(new_actor(), RTS_CONT(performing, struct script, .deeds = argv + 1));
    return rts_run();
}
