// Parses one HTTP/1.1 request or response with llhttp. The caller keeps all of its bytes in one
// buffer, into which the results point.
#pragma once

#include <llhttp.h>
#include <stdbool.h>

#include "telemetry/arena.h"

enum http_progress { HTTP_PARTIAL, HTTP_COMPLETE, HTTP_MALFORMED };

struct http_message {
    llhttp_t parser; // Has the method, or the status.
    struct bytes target;
    struct bytes header; // The value of the last header of the wanted name.
    struct bytes body;
    bool keep_alive;
    const char *end; // Of a complete message.

    // Private.
    const char *wanted;
    struct bytes name;
    struct bytes value;
};

// Readies `message`, which must not move afterwards, to look for the header named `wanted`.
void telemetry_http_begin(struct http_message *message, llhttp_type_t type, const char *wanted);

// Parses the next bytes, which directly follow the previous ones in the buffer; none means that
// the peer has closed. A response's body is joined up in place. A request with a body is
// malformed, so a request's buffer is never written to.
enum http_progress telemetry_http_parse(struct http_message *message, struct bytes more);

// The wait that a Retry-After header asks for, up to an hour; 0 if it is malformed or in the past.
uint64_t telemetry_retry_after_ns(const char *header, int64_t now_unix_seconds);
