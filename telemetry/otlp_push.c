// Exports, retries and backs off. Values are cumulative, so an export that fails for good is
// dropped and the next one makes up for it: nothing queues while a receiver is away.
#include "telemetry/otlp_push.h"

#include <inttypes.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "telemetry/exporter.h"
#include "telemetry/http_message.h"
#include "telemetry/otlp_settings.h"
#include "telemetry/snapshot.h"
#include "telemetry/text.h"

#define FIRST_BACKOFF_NS (500 * GC_MILLISECOND)
#define LONGEST_BACKOFF_NS (30 * GC_SECOND)

// Written by the exporter's thread once that has started.
struct pusher {
    struct otlp_settings settings;
    uint64_t backoff_ns;    // For the next failure that is worth a retry.
    uint64_t not_before_ns; // Also holds back the next export.
    bool in_trouble;        // Since the last clean success.
};

static struct arena lasting;

static bool is_success(const struct http_response *response) {
    return response->status / 100 == 2;
}

static bool is_worth_retrying(const struct http_response *response) {
    int status = response->status;
    return response->unreachable || status == 429 || (status >= 502 && status <= 504);
}

// What went wrong, or NULL.
static const char *trouble(const struct pusher *pusher, struct arena *arena,
                           const struct http_response *response) {
    if (response->status == 0)
        return response->error;
    struct otlp_remark remark = telemetry_otlp_remark(arena, is_success(response), response->body);
    const char *words = "";
    if (*remark.message && !pusher->settings.has_secrets)
        words = telemetry_format(arena, ": %s", telemetry_printable(arena, remark.message));
    if (!is_success(response))
        return telemetry_format(arena, "the receiver answered with status %d%s", response->status,
                                words);
    if (remark.rejected_points == 0 && !*remark.message)
        return NULL;
    return telemetry_format(arena, "the receiver rejected %" PRIu64 " data points%s",
                            remark.rejected_points, words);
}

// One warning for each spell of trouble, however long.
static void report(struct pusher *pusher, struct arena *arena,
                   const struct http_response *response) {
    const char *problem = trouble(pusher, arena, response);
    if (problem && !pusher->in_trouble)
        gc_warn("OTLP export to %s: %s", pusher->settings.client.url.authority, problem);
    pusher->in_trouble = problem != NULL;
}

// From half the back-off to all of it, so that programs which failed together part ways. The low
// digits of the clock are random enough for that.
static uint64_t next_backoff_ns(struct pusher *pusher) {
    uint64_t half_ns = pusher->backoff_ns / 2;
    pusher->backoff_ns = gc_min(pusher->backoff_ns * 2, LONGEST_BACKOFF_NS);
    return half_ns + half_ns / 1000 * (gc_now_ns() / 1000 % 1000);
}

// Sends the present values, and returns whether to try again from `not_before_ns`.
static bool attempt(struct pusher *pusher, uint64_t export_deadline_ns) {
    struct otlp_settings *settings = &pusher->settings;
    struct arena arena = {0};
    struct bytes body = telemetry_otlp_request(&arena, telemetry_snapshot(&arena, WITHOUT_CYCLES),
                                               &settings->options);
    uint64_t deadline_ns = gc_now_ns() + settings->request_timeout_ns;
    struct http_response response = telemetry_http_request(&settings->client, &arena, "POST", body,
                                                           gc_min(deadline_ns, export_deadline_ns));
    report(pusher, &arena, &response);

    bool retry = is_worth_retrying(&response);
    if (retry) {
        uint64_t asked_ns =
            response.status ? telemetry_retry_after_ns(response.retry_after, time(NULL)) : 0;
        pusher->not_before_ns = gc_now_ns() + (asked_ns ? asked_ns : next_backoff_ns(pusher));
    } else {
        pusher->backoff_ns = FIRST_BACKOFF_NS;
    }
    telemetry_arena_free(&arena);
    return retry;
}

// The last export is one attempt, made at once: a receiver that is down must not delay the exit.
static void export(void *argument, bool last) {
    struct pusher *pusher = argument;
    if (!last && pusher->not_before_ns && !telemetry_sleep_until(pusher->not_before_ns))
        return;
    uint64_t deadline_ns = gc_now_ns() + pusher->settings.export_timeout_ns;
    while (attempt(pusher, deadline_ns) && !last && pusher->not_before_ns < deadline_ns &&
           telemetry_sleep_until(pusher->not_before_ns)) {
    }
}

static void push(void *argument) {
    struct pusher *pusher = argument;
    telemetry_repeat(pusher->settings.interval_ns, export, pusher);
    telemetry_http_disconnect(&pusher->settings.client);
}

void telemetry_otlp_start(const char *flag_url) {
    struct pusher *pusher = TELEMETRY_NEW(&lasting, struct pusher, 1);
    *pusher = (struct pusher){.settings = telemetry_otlp_settings(&lasting, flag_url),
                              .backoff_ns = FIRST_BACKOFF_NS};
    telemetry_exporter_start("OTLP", push, pusher);
}
