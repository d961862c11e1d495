// A worker's counters of queue waits and of steals.
#include "rts/queue_counters.h"

void rts_count_wait(struct rts_queue_counters *counters, uint64_t wait_ns) {
    int index = 0;
    for (uint64_t bound_ns = GC_MICROSECOND; wait_ns >= bound_ns && index < RTS_WAIT_BUCKETS - 1;
         bound_ns *= 10)
        index++;
    rts_count(&counters->wait_buckets[index], 1);
    rts_count(&counters->wait_sum_ns, wait_ns);
    rts_poke(&counters->wait_max_ns, gc_max(wait_ns, rts_peek(&counters->wait_max_ns)));
}

static struct rts_steals read_steals(struct rts_steal_counters *counters) {
    return (struct rts_steals){rts_peek(&counters->count), rts_peek(&counters->actor_count)};
}

void rts_read_queue_counters(struct rts_queue_counters *counters, struct rts_worker_stats *stats) {
    stats->waits = (struct rts_waits){.sum_ns = rts_peek(&counters->wait_sum_ns),
                                      .max_ns = rts_peek(&counters->wait_max_ns)};
    for (int i = 0; i < RTS_WAIT_BUCKETS; i++) {
        stats->waits.buckets[i] = rts_peek(&counters->wait_buckets[i]);
        stats->waits.count += stats->waits.buckets[i];
    }
    stats->search_steals = read_steals(&counters->search_steals);
    stats->balance_steals = read_steals(&counters->balance_steals);
    stats->steals = stats->search_steals.actor_count + stats->balance_steals.actor_count;
    stats->balance_empty_count = rts_peek(&counters->balance_empty_count);
    stats->balance_lost_count = rts_peek(&counters->balance_lost_count);
}
