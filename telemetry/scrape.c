// Routes a request, and chooses the format of /metrics by its Accept header.
#include "telemetry/scrape.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "telemetry/http_message.h"
#include "telemetry/prometheus.h"
#include "telemetry/snapshot.h"
#include "telemetry/text.h"

#define PROTOBUF_MEDIA "application/vnd.google.protobuf"
#define METRIC_FAMILY "io.prometheus.client.MetricFamily"

struct reply {
    const char *status;
    const char *media;
    struct bytes body;
};

static struct reply refusal(const char *status, const char *reason) {
    return (struct reply){status, "text/plain; charset=utf-8", {reason, strlen(reason)}};
}

// One entry of an Accept header.
struct media_range {
    const char *type;
    const char *proto;
    const char *encoding;
    double quality;
};

static struct media_range parse_media_range(char *entry) {
    struct media_range range = {telemetry_trim(strsep(&entry, ";")), "", "", 1};
    while (entry) {
        char *value = telemetry_trim(strsep(&entry, ";"));
        const char *name = strsep(&value, "=");
        if (!value)
            continue;
        value += *value == '"';
        value[strcspn(value, "\"")] = '\0';
        if (strcasecmp(name, "q") == 0)
            range.quality = strtod(value, NULL);
        else if (strcasecmp(name, "proto") == 0)
            range.proto = value;
        else if (strcasecmp(name, "encoding") == 0)
            range.encoding = value;
    }
    return range;
}

// Text is the answer to everything else, as Prometheus's protocol says.
static bool prefers_protobuf(char *accept) {
    double protobuf = 0;
    double text = 0;
    while (accept) {
        struct media_range range = parse_media_range(strsep(&accept, ","));
        bool is_protobuf = strcasecmp(range.type, PROTOBUF_MEDIA) == 0 &&
                           strcmp(range.proto, METRIC_FAMILY) == 0 &&
                           strcmp(range.encoding, "delimited") == 0;
        bool is_text = strcasecmp(range.type, "text/plain") == 0 ||
                       strcasecmp(range.type, "text/*") == 0 || strcmp(range.type, "*/*") == 0;
        if (is_protobuf && range.quality > protobuf)
            protobuf = range.quality;
        if (is_text && range.quality > text)
            text = range.quality;
    }
    return protobuf > 0 && protobuf >= text;
}

static struct reply metrics_reply(struct arena *arena, struct bytes accept) {
    const struct metric *metrics =
        telemetry_metrics(arena, telemetry_snapshot(arena, WITHOUT_CYCLES));
    if (prefers_protobuf(telemetry_copy(arena, accept.data, accept.size)))
        return (struct reply){"200 OK",
                              PROTOBUF_MEDIA "; proto=" METRIC_FAMILY "; encoding=delimited",
                              telemetry_prometheus_protobuf(arena, metrics)};
    return (struct reply){"200 OK", "text/plain; version=0.0.4; charset=utf-8",
                          telemetry_prometheus_text(arena, metrics)};
}

static struct reply route(struct arena *arena, const struct http_message *request) {
    if (request->parser.method != HTTP_GET && request->parser.method != HTTP_HEAD)
        return refusal("405 Method Not Allowed", "Use GET.\n");
    char *path = telemetry_copy(arena, request->target.data, request->target.size);
    path[strcspn(path, "?")] = '\0';
    if (strcmp(path, "/metrics") == 0)
        return metrics_reply(arena, request->header);
    if (strcmp(path, "/snapshot") == 0)
        return (struct reply){
            "200 OK", PROTOBUF_MEDIA "; proto=" SNAPSHOT_SCHEMA ".Snapshot",
            telemetry_encode(arena, &telemetry_snapshot(arena, WITH_ALL_CYCLES)->base)};
    return refusal("404 Not Found", "Try /metrics or /snapshot.\n");
}

static struct bytes serialize(struct arena *arena, struct reply reply, bool with_body,
                              bool keep_alive) {
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    fprintf(out,
            "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: %s\r\n"
            "Allow: GET, HEAD\r\nVary: Accept\r\nX-Content-Type-Options: nosniff\r\n\r\n",
            reply.status, reply.media, reply.body.size, keep_alive ? "keep-alive" : "close");
    if (with_body)
        fwrite(reply.body.data, 1, reply.body.size, out);
    return telemetry_writer_close(&writer, arena);
}

struct server_answer telemetry_answer_scrape(struct arena *arena, struct bytes input) {
    struct http_message request;
    telemetry_http_begin(&request, HTTP_REQUEST, "Accept");
    enum http_progress progress =
        input.size > 0 ? telemetry_http_parse(&request, input) : HTTP_PARTIAL;
    if (progress == HTTP_COMPLETE) {
        bool with_body = request.parser.method != HTTP_HEAD;
        return (struct server_answer){
            .consumed = (size_t)(request.end - input.data),
            .reply = serialize(arena, route(arena, &request), with_body, request.keep_alive),
            .hang_up = !request.keep_alive};
    }
    if (progress == HTTP_PARTIAL && input.size < SERVER_REQUEST_BYTES)
        return (struct server_answer){0};
    struct reply reply =
        progress == HTTP_PARTIAL
            ? refusal("431 Request Header Fields Too Large", "The request is too long.\n")
            : refusal("400 Bad Request", "Expected an HTTP/1.1 request without a body.\n");
    return (struct server_answer){input.size, serialize(arena, reply, true, false), true};
}
