// Reads a telemetry file: Snapshot messages, each after its length as a varint.
#pragma once

#include "telemetry/schema.h"

// Room for 65,535 workers.
#define RECORDING_RECORD_LIMIT ((size_t)8 << 20)

enum recording_status {
    RECORDING_RECORD,
    RECORDING_END,
    RECORDING_CUT,     // The file ends in the middle of a record.
    RECORDING_DAMAGED, // What follows is no snapshot.
    RECORDING_FAILED   // Reading failed; see errno.
};

struct recording {
    FILE *file;
    uint64_t whole_bytes; // Up to the end of the last record read.
};

// Passes over the next record, having checked only its length and how it starts.
enum recording_status telemetry_recording_skip(struct recording *recording);

enum recording_status telemetry_recording_read(struct recording *recording, struct arena *arena,
                                               struct snapshot **snapshot);
