// Gathers the scheduler's statistics from the workers.
#include "rts/stats.h"

#include "rts/crowding.h"
#include "rts/queues.h"
#include "rts/tally.h"
#include "rts/timers.h"

struct rts_outside_tally rts_outside_tally;

struct rts_worker_stats rts_get_worker_stats(int worker_id) {
    struct rts_worker *worker = rts_workers.all[worker_id];
    struct rts_worker_stats stats = {
        .sleeps = rts_peek(&worker->sleeps),
        .queued_actors = (uint64_t)rts_queues_stealable(worker),
        .queued_pinned_actors =
            rts_peek(&worker->pinned_queue_length) + rts_peek(&worker->pinned_inbox_length),
    };
    rts_meter_read(&worker->meter, &stats);
    rts_read_queue_counters(&worker->queue_counters, &stats);
    return stats;
}

void rts_get_stats(struct rts_stats *stats) {
    *stats = (struct rts_stats){
        .actors_created = rts_peek(&rts_outside_tally.actors_created),
        .messages_delivered = rts_peek(&rts_outside_tally.messages_delivered),
    };
    uint64_t ended = 0;
    for (int id = 0; id <= rts_workers.count; id++) {
        struct rts_worker *worker = rts_workers.all[id];
        ended += rts_peek(&worker->messages_ended);
        stats->messages_delivered += rts_peek(&worker->messages_delivered);
        stats->actors_created += rts_peek(&worker->actors_created);
        stats->unhandled_exceptions += rts_peek(&worker->unhandled_exceptions);
        gc_histogram_merge(&stats->scheduling_delay, worker->scheduling_delay);
    }
    stats->mailbox_backlog = gc_excess(stats->messages_delivered, ended);
    rts_crowding_read(stats);
    rts_timers_read(stats);
}
