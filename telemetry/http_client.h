// Sends requests to one URL, one at a time, over a connection that it keeps between them.
#pragma once

#include "telemetry/tls.h"

// The caller sets all but the private part, which starts zeroed.
struct http_client {
    struct url url;
    struct tls *tls;       // For https.
    const char *headers;   // Further ones, each ending in CR LF.
    size_t response_limit; // In bytes, with the head.

    // Private.
    bool connected;
    struct timed_socket socket;
};

struct http_response {
    int status;        // 0 if there was no response, and then:
    const char *error; // why, until the next request,
    bool unreachable;  // and whether that was for want of a connection or of any answer.
    struct bytes body;
    const char *retry_after; // Empty if the header is absent.
};

struct http_response telemetry_http_request(struct http_client *client, struct arena *arena,
                                            const char *method, struct bytes body,
                                            uint64_t deadline_ns);

void telemetry_http_disconnect(struct http_client *client);
