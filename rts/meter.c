// Keeps a worker's time.
#include "rts/meter.h"

#include "acton_rts_config.h"

// A checkpoint costs about 40 ns, so this spends under half a percent on them.
#define CHECKPOINT_PERIOD_NS (10 * GC_MICROSECOND)

// Steps can turn slow in mid-stride. The watch then interrupts, so only without it is a long stride
// a risk. Both are prime, to keep samples from falling on the same step of a loop.
#define LONGEST_STRIDE (RTS_CFG_THREADS ? 1021 : 61)

#define SAMPLE_PERIOD_NS (100 * GC_MICROSECOND)

// The watch interrupts more often than this, so a longer stride ended in one long step.
#define LONG_STEP_NS (2 * GC_MILLISECOND)

bool rts_trace_steps;
static uint64_t clock_cost_ns;

void rts_meters_init(void) {
    clock_cost_ns = GC_NEVER;
    for (int i = 0; i < 16; i++) {
        uint64_t start_ns = gc_now_ns();
        clock_cost_ns = gc_min(clock_cost_ns, gc_now_ns() - start_ns);
    }
}

static uint64_t without_clock_cost(uint64_t duration_ns) {
    return gc_excess(duration_ns, clock_cost_ns);
}

static int bucket_of(uint64_t duration_ns) {
    int bucket = 0;
    for (uint64_t bound = 100; duration_ns >= bound && bucket < RTS_DURATION_BUCKETS - 1;
         bound *= 10)
        bucket++;
    return bucket;
}

static void count_as_sample(struct rts_duration_counters *counters, uint64_t steps) {
    rts_count(&counters->buckets[bucket_of(rts_peek(&counters->sample_ns))], steps);
}

static void count_steps(struct rts_meter *meter, uint64_t steps, uint64_t elapsed_ns) {
    uint64_t bookkeeping_ns = gc_min(elapsed_ns, steps * rts_peek(&meter->bookkeeping.sample_ns));
    rts_count(&meter->bookkeeping.sum_ns, bookkeeping_ns);
    count_as_sample(&meter->bookkeeping, steps);

    rts_count(&meter->step_time.sum_ns, elapsed_ns - bookkeeping_ns);
    if (elapsed_ns >= LONG_STEP_NS) {
        rts_count(&meter->step_time.buckets[bucket_of(elapsed_ns - bookkeeping_ns)], 1);
        steps--;
    }
    count_as_sample(&meter->step_time, steps);
}

static void adapt_stride(struct rts_meter *meter, uint64_t steps, uint64_t elapsed_ns) {
    if (elapsed_ns > 2 * CHECKPOINT_PERIOD_NS)
        meter->stride = gc_max(1, steps * CHECKPOINT_PERIOD_NS / elapsed_ns);
    else if (elapsed_ns < CHECKPOINT_PERIOD_NS && steps >= meter->stride && !rts_trace_steps)
        meter->stride = gc_min(LONGEST_STRIDE, 2 * meter->stride + 1);
}

void rts_meter_update(struct rts_meter *meter) {
    uint64_t now_ns = gc_now_ns();
    if (meter->sampled_step_end_ns) {
        rts_poke(&meter->bookkeeping.sample_ns,
                 without_clock_cost(now_ns - meter->sampled_step_end_ns));
        meter->sampled_step_end_ns = 0;
    }
    uint64_t steps = rts_peek(&meter->steps) - meter->counted_steps;
    if (steps) {
        count_steps(meter, steps, now_ns - meter->now_ns);
        adapt_stride(meter, steps, now_ns - meter->now_ns);
        meter->counted_steps += steps;
    }
    meter->now_ns = now_ns;
}

void rts_meter_switch(struct rts_meter *meter, enum rts_activity activity) {
    if (activity == rts_peek(&meter->activity))
        return;
    rts_meter_update(meter);
    int64_t busy = rts_peek(&meter->busy);
    int64_t change = 2 * (int64_t)meter->now_ns - 1;
    if (busy & 1)
        rts_poke(&meter->busy, busy + change);
    else if (activity == RTS_WORKING)
        rts_poke(&meter->busy, busy - change);
    rts_poke(&meter->activity, activity);
}

bool rts_meter_wants_sample(struct rts_meter *meter) {
    if (meter->now_ns < meter->next_sample_ns)
        return false;
    meter->next_sample_ns = meter->now_ns + SAMPLE_PERIOD_NS;
    return true;
}

void rts_meter_end_sample(struct rts_meter *meter, uint64_t start_ns) {
    meter->sampled_step_end_ns = gc_now_ns();
    rts_poke(&meter->step_time.sample_ns,
             without_clock_cost(meter->sampled_step_end_ns - start_ns));
    rts_poke(&meter->checkpoint_at, 0);
}

// The steps since the last checkpoint go where that will put them.
static struct rts_durations read_durations(struct rts_duration_counters *counters, uint64_t steps) {
    struct rts_durations durations = {.sum_ns = rts_peek(&counters->sum_ns)};
    for (int i = 0; i < RTS_DURATION_BUCKETS; i++) {
        durations.buckets[i] = gc_min(steps, rts_peek(&counters->buckets[i]));
        steps -= durations.buckets[i];
    }
    durations.buckets[bucket_of(rts_peek(&counters->sample_ns))] += steps;
    return durations;
}

void rts_meter_read(struct rts_meter *meter, struct rts_worker_stats *stats) {
    stats->activity = rts_peek(&meter->activity);
    stats->steps = rts_peek(&meter->steps);
    int64_t busy = rts_peek(&meter->busy);
    stats->busy_ns = (uint64_t)(busy & 1 ? (int64_t)gc_now_ns() + (busy - 1) / 2 : busy / 2);
    stats->step_time = read_durations(&meter->step_time, stats->steps);
    stats->bookkeeping = read_durations(&meter->bookkeeping, stats->steps);
}
