// Splits a telemetry file into records, and tells a cut file from a damaged or foreign one.
#include "telemetry/recording.h"

#include <string.h>

#include "gc/arithmetic.h"

// Field 1, its length, and its text.
static const char opening[] = "\x0A\x0C" SNAPSHOT_SCHEMA;
#define OPENING_BYTES (sizeof opening - 1)
_Static_assert(sizeof SNAPSHOT_SCHEMA - 1 == 0x0C, "the opening must hold the schema's length");

#define LENGTH_BYTES_LIMIT 4

static enum recording_status short_read(FILE *file, enum recording_status at_end) {
    return ferror(file) ? RECORDING_FAILED : at_end;
}

// `*taken` is the number of bytes that the record has in the file.
static enum recording_status next_record(FILE *file, struct arena *arena, struct bytes *record,
                                         size_t *taken) {
    size_t size = 0;
    size_t length_bytes = 0;
    for (int byte = 0x80; byte & 0x80; length_bytes++) {
        if (length_bytes == LENGTH_BYTES_LIMIT)
            return RECORDING_DAMAGED;
        byte = getc(file);
        if (byte == EOF)
            return short_read(file, length_bytes == 0 ? RECORDING_END : RECORDING_CUT);
        size |= (size_t)(byte & 0x7F) << (7 * length_bytes);
    }
    if (size < OPENING_BYTES || size > RECORDING_RECORD_LIMIT)
        return RECORDING_DAMAGED;

    char *data = TELEMETRY_NEW(arena, char, size);
    size_t got = fread(data, 1, size, file);
    if (memcmp(data, opening, gc_min(got, OPENING_BYTES)) != 0)
        return RECORDING_DAMAGED;
    *record = (struct bytes){data, size};
    *taken = length_bytes + size;
    return got == size ? RECORDING_RECORD : short_read(file, RECORDING_CUT);
}

enum recording_status telemetry_recording_skip(struct recording *recording) {
    struct arena arena = {0};
    struct bytes record;
    size_t taken = 0;
    enum recording_status status = next_record(recording->file, &arena, &record, &taken);
    if (status == RECORDING_RECORD)
        recording->whole_bytes += taken;
    telemetry_arena_free(&arena);
    return status;
}

enum recording_status telemetry_recording_read(struct recording *recording, struct arena *arena,
                                               struct snapshot **snapshot) {
    struct bytes record;
    size_t taken = 0;
    enum recording_status status = next_record(recording->file, arena, &record, &taken);
    if (status != RECORDING_RECORD)
        return status;
    *snapshot = telemetry_decode(arena, &PROTOBUF_TYPE(snapshot), record);
    if (!*snapshot)
        return RECORDING_DAMAGED;
    recording->whole_bytes += taken;
    return RECORDING_RECORD;
}
