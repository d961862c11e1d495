// Requests and replies are netstrings (`3:WTS,`), and replies hold JSON with stock Acton's keys.
#include "telemetry/monitor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yyjson.h>

#include "acton_rts.h"
#include "gc/clock.h"
#include "rts/stats.h"
#include "telemetry/snapshot.h"
#include "telemetry/text.h"

#define LONGEST_REQUEST 64

#define DURATION_KEYS(of)                                                                          \
    of "_count", of "_sum", of "_100ns", of "_1us", of "_10us", of "_100us", of "_1ms",            \
        of "_10ms", of "_100ms", of "_1s", of "_10s", of "_100s", of "_inf"
#define WAIT_KEYS                                                                                  \
    "wait_count", "wait_sum", "wait_max", "wait_1us", "wait_10us", "wait_100us", "wait_1ms",       \
        "wait_10ms", "wait_100ms", "wait_1s", "wait_inf"
#define STEAL_KEYS                                                                                 \
    "steal_ops", "steal_actors", "balance_ops", "balance_actors", "balance_looks",                 \
        "balance_young", "balance_stale"
static const char *const counter_keys[] = {"sleeps", DURATION_KEYS("conts"), DURATION_KEYS("bkeep"),
                                           WAIT_KEYS, STEAL_KEYS};
_Static_assert(sizeof counter_keys / sizeof *counter_keys == MONITOR_ALL_COUNTERS,
               "a key for each counter");
_Static_assert(MONITOR_COUNTERS == 1 + 2 * (2 + RTS_DURATION_BUCKETS), "a key for each bucket");

static const char *const state_names[] = {[RTS_ABSENT] = "poof",
                                          [RTS_WORKING] = "work",
                                          [RTS_SEARCHING] = "idle",
                                          [RTS_SLEEPING] = "sleep"};

struct monitor_database telemetry_monitor_database;

static uint64_t *put_durations(uint64_t *counter, uint64_t count,
                               const struct rts_durations *durations) {
    *counter++ = count;
    *counter++ = durations->sum_ns;
    memcpy(counter, durations->buckets, sizeof durations->buckets);
    return counter + RTS_DURATION_BUCKETS;
}

static uint64_t *put_waits(uint64_t *counter, const struct rts_waits *waits) {
    *counter++ = waits->count;
    *counter++ = waits->sum_ns;
    *counter++ = waits->max_ns;
    memcpy(counter, waits->buckets, sizeof waits->buckets);
    return counter + RTS_WAIT_BUCKETS;
}

static void put_steals(uint64_t *counter, const struct rts_worker_stats *stats) {
    *counter++ = stats->search_steals.count;
    *counter++ = stats->search_steals.actor_count;
    *counter++ = stats->balance_steals.count;
    *counter++ = stats->balance_steals.actor_count;
    *counter++ =
        stats->balance_steals.count + stats->balance_empty_count + stats->balance_lost_count;
    *counter++ = stats->balance_empty_count;
    *counter = stats->balance_lost_count;
}

struct monitor_worker telemetry_monitor_worker(int worker_id) {
    struct rts_worker_stats stats = rts_get_worker_stats(worker_id);
    struct monitor_worker worker = {
        state_names[stats.activity], stats.queued_pinned_actors, {stats.sleeps}};
    uint64_t *rest = put_durations(&worker.counters[1], stats.steps, &stats.step_time);
    rest = put_durations(rest, stats.steps, &stats.bookkeeping);
    put_steals(put_waits(rest, &stats.waits), &stats);
    return worker;
}

// Local time, as in 2026-07-22T09:56:05.123+0200.
static const char *datetime(struct arena *arena) {
    uint64_t now_ns = gc_clock_ns(CLOCK_REALTIME);
    struct tm local = {0};
    localtime_r(&(time_t){(time_t)(now_ns / GC_SECOND)}, &local);
    char seconds[32] = "";
    char zone[8] = "";
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", &local);
    strftime(zone, sizeof zone, "%z", &local);
    return telemetry_format(arena, "%s.%03d%s", seconds, (int)(now_ns / GC_MILLISECOND % 1000),
                            zone);
}

// A document with the keys that every reply has.
static yyjson_mut_doc *begin_reply(struct arena *arena) {
    yyjson_mut_doc *json = yyjson_mut_doc_new(NULL);
    yyjson_mut_val *root = yyjson_mut_obj(json);
    yyjson_mut_doc_set_root(json, root);
    yyjson_mut_obj_add_str(json, root, "name", telemetry_utf8(arena, telemetry_program()));
    yyjson_mut_obj_add_int(json, root, "pid", getpid());
    yyjson_mut_obj_add_str(json, root, "datetime", datetime(arena));
    return json;
}

static yyjson_mut_val *add_object(yyjson_mut_doc *json, yyjson_mut_val *parent, const char *key) {
    yyjson_mut_val *object = yyjson_mut_obj(json);
    yyjson_mut_obj_add_val(json, parent, key, object);
    return object;
}

static void add_section(yyjson_mut_doc *json, const char *key, monitor_section *fill) {
    yyjson_mut_val *object = add_object(json, yyjson_mut_doc_get_root(json), key);
    if (fill)
        fill(json, object);
}

static const char *end_reply(struct arena *arena, yyjson_mut_doc *json) {
    char *text = yyjson_mut_write(json, 0, NULL);
    const char *copy = telemetry_format(arena, "%s", text ? text : "{}");
    free(text);
    yyjson_mut_doc_free(json);
    return copy;
}

const char *telemetry_monitor_statistics(struct arena *arena) {
    yyjson_mut_doc *json = begin_reply(arena);
    yyjson_mut_val *workers = add_object(json, yyjson_mut_doc_get_root(json), "wt");
    // Stock leaves out worker 0, without which actonmon's --rich and --prom fail.
    for (int id = 0; id <= rts_worker_count(); id++) {
        struct monitor_worker worker = telemetry_monitor_worker(id);
        yyjson_mut_val *entry = add_object(json, workers, telemetry_format(arena, "%d", id));
        yyjson_mut_obj_add_str(json, entry, "state", worker.state);
        yyjson_mut_obj_add_uint(json, entry, "qlen", worker.pinned_queue_length);
        for (int i = 0; i < MONITOR_ALL_COUNTERS; i++)
            yyjson_mut_obj_add_uint(json, entry, counter_keys[i], worker.counters[i]);
    }
    add_section(json, "db_client", telemetry_monitor_database.db_client);
    return end_reply(arena, json);
}

static const char *section_reply(struct arena *arena, const char *key, monitor_section *fill) {
    yyjson_mut_doc *json = begin_reply(arena);
    add_section(json, key, fill);
    return end_reply(arena, json);
}

// As on stock, an unknown request gets no reply.
static struct bytes reply_to(struct arena *arena, const char *request) {
    const char *json = NULL;
    if (strcmp(request, "WTS") == 0)
        json = telemetry_monitor_statistics(arena);
    else if (strcmp(request, "actors") == 0)
        json = section_reply(arena, "actors", telemetry_monitor_database.actors);
    else if (strcmp(request, "membership") == 0 && telemetry_monitor_database.nodes)
        json = section_reply(arena, "nodes", telemetry_monitor_database.nodes);
    const char *reply = json ? telemetry_format(arena, "%zu:%s,", strlen(json), json) : "";
    return (struct bytes){reply, strlen(reply)};
}

struct server_answer telemetry_answer_monitor(struct arena *arena, struct bytes input) {
    const struct server_answer incomplete = {0};
    const struct server_answer malformed = {.consumed = input.size, .hang_up = true};
    size_t digits = 0;
    size_t size = 0;
    for (; digits < input.size && input.data[digits] != ':'; digits++) {
        char digit = input.data[digits];
        bool after_zero = digits > 0 && size == 0;
        size = size * 10 + (size_t)(digit - '0');
        if (digit < '0' || digit > '9' || after_zero || size > LONGEST_REQUEST)
            return malformed;
    }
    size_t comma = digits + 1 + size;
    if (comma >= input.size)
        return incomplete;
    if (digits == 0 || input.data[comma] != ',')
        return malformed;
    const char *request = telemetry_copy(arena, input.data + digits + 1, size);
    return (struct server_answer){.consumed = comma + 1, .reply = reply_to(arena, request)};
}
