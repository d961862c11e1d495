// Reads network addresses and http(s) URLs. Each function returns NULL, or what is wrong in words
// that quote nothing of the input, since a URL may hold a secret.
#pragma once

#include <stdbool.h>

#include "telemetry/arena.h"

struct address {
    const char *host; // An IPv6 address is without its brackets.
    const char *port;
};

// `[HOST:]PORT`; the host is loopback unless given.
const char *telemetry_parse_address(struct arena *arena, const char *text, struct address *address);

struct url {
    bool secure;
    struct address address;
    const char *authority; // As written, for the Host header.
    const char *path;      // Empty, or starts with `/`.
    const char *query;     // Empty, or starts with `?`.
};

const char *telemetry_parse_url(struct arena *arena, const char *text, struct url *url);
