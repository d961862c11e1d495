// Makes text from outside safe to pass on, and reads the lists in OpenTelemetry's variables.
#pragma once

#include "telemetry/metrics.h"

// A copy with `?` for each byte that is not part of well-formed UTF-8, which protobuf, JSON and
// Prometheus all insist on.
char *telemetry_utf8(struct arena *arena, const char *text);

// The same with `?` for control characters too, for a log or a terminal.
char *telemetry_printable(struct arena *arena, const char *text);

// Cuts white space off both ends, in place.
char *telemetry_trim(char *text);

struct attribute_list {
    struct attribute *items;
    size_t count;
    bool malformed; // The entry after the last item is.
};

// Reads `key=value,key=value` with percent-encoding.
struct attribute_list telemetry_parse_attributes(struct arena *arena, const char *text);
