// An idle runtime for the fuzz targets to take snapshots of, so that each input runs alike.
#include <stdlib.h>
#include <uv.h>

#include "acton_rts.h"
#include "gc/history.h"
#include "rts/language.h"
#include "rts/stats.h"

struct gc_info gc_get_info(void) {
    static const char *const no_backends[] = {NULL};
    return (struct gc_info){"ordinary", "auto", "none", .supported_backends = no_backends};
}

struct gc_info gc_get_info_and_history(struct gc_history *history) {
    gc_history_add_pause(history, 1000, 2000, 3000);
    return gc_get_info();
}

int rts_worker_count(void) {
    return 0;
}

struct rts_worker_stats rts_get_worker_stats(int worker_id) {
    return (struct rts_worker_stats){.activity = RTS_SLEEPING, .sleeps = (uint64_t)worker_id};
}

void rts_get_stats(struct rts_stats *stats) {
    *stats = (struct rts_stats){0};
}

struct rts_class_name rts_spell_class(const char *name) {
    (void)name; // No mailbox is long.
    abort();
}

int uv_resident_set_memory(size_t *rss) {
    *rss = 0;
    return 0;
}
