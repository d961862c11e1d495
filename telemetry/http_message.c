// The callbacks that make llhttp fill an http_message, and the one header value that needs parsing.
#include "telemetry/http_message.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gc/clock.h"

#define LONGEST_RETRY_AFTER_SECONDS 3600

static struct http_message *message_of(const llhttp_t *parser) {
    return parser->data;
}

// llhttp reports a token in as many pieces as it arrived in.
static int extend(struct bytes *token, const char *piece, size_t size) {
    if (!token->data)
        token->data = piece;
    token->size = (size_t)(piece + size - token->data);
    return HPE_OK;
}

static int on_target(llhttp_t *parser, const char *piece, size_t size) {
    return extend(&message_of(parser)->target, piece, size);
}

static int on_name(llhttp_t *parser, const char *piece, size_t size) {
    return extend(&message_of(parser)->name, piece, size);
}

static int on_value(llhttp_t *parser, const char *piece, size_t size) {
    return extend(&message_of(parser)->value, piece, size);
}

static int on_header(llhttp_t *parser) {
    struct http_message *message = message_of(parser);
    if (message->name.size == strlen(message->wanted) &&
        strncasecmp(message->name.data, message->wanted, message->name.size) == 0)
        message->header = message->value;
    message->name = message->value = (struct bytes){0};
    return HPE_OK;
}

static int on_headers_complete(llhttp_t *parser) {
    bool has_body = parser->content_length > 0 || (parser->flags & F_TRANSFER_ENCODING);
    return parser->type == HTTP_REQUEST && has_body ? -1 : HPE_OK;
}

static int on_body(llhttp_t *parser, const char *piece, size_t size) {
    struct bytes *body = &message_of(parser)->body;
    if (!body->data)
        body->data = piece;
    memmove((char *)body->data + body->size, piece, size);
    body->size += size;
    return HPE_OK;
}

static int on_complete(llhttp_t *parser) {
    if (parser->type == HTTP_RESPONSE && parser->status_code / 100 == 1)
        return HPE_OK; // The real response follows.
    message_of(parser)->keep_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_header_value_complete = on_header,
    .on_headers_complete = on_headers_complete,
    .on_body = on_body,
    .on_message_complete = on_complete,
};

void telemetry_http_begin(struct http_message *message, llhttp_type_t type, const char *wanted) {
    *message = (struct http_message){.wanted = wanted};
    llhttp_init(&message->parser, type, &callbacks);
    message->parser.data = message;
}

enum http_progress telemetry_http_parse(struct http_message *message, struct bytes more) {
    llhttp_t *parser = &message->parser;
    llhttp_errno_t outcome =
        more.size > 0 ? llhttp_execute(parser, more.data, more.size) : llhttp_finish(parser);
    if (outcome != HPE_PAUSED)
        return outcome == HPE_OK && more.size > 0 ? HTTP_PARTIAL : HTTP_MALFORMED;
    message->end = more.size > 0 ? llhttp_get_error_pos(parser) : more.data;
    // A part that the message lacks is empty, not NULL.
    struct bytes *parts[] = {&message->target, &message->header, &message->body};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!parts[i]->data)
            parts[i]->data = "";
    return HTTP_COMPLETE;
}

uint64_t telemetry_retry_after_ns(const char *header, int64_t now_unix_seconds) {
    struct tm date = {0};
    int64_t seconds = strptime(header, "%a, %d %b %Y %H:%M:%S GMT", &date)
                          ? timegm(&date) - now_unix_seconds
                          : strtoll(header, NULL, 10);
    if (seconds > LONGEST_RETRY_AFTER_SECONDS)
        seconds = LONGEST_RETRY_AFTER_SECONDS;
    return seconds > 0 ? (uint64_t)seconds * GC_SECOND : 0;
}
