// Encodes the program's state into memory that the caller owns.
#include "telemetry/encoded.h"

#include <stdlib.h>

#include "telemetry/snapshot.h"

static void *encode_and_free(struct arena *arena, const ProtobufCMessage *message, size_t *size) {
    uint8_t *data = malloc(protobuf_c_message_get_packed_size(message));
    *size = data ? protobuf_c_message_pack(message, data) : 0;
    telemetry_arena_free(arena);
    return data;
}

void *telemetry_encode_gc_info(size_t *size) {
    struct arena arena = {0};
    return encode_and_free(&arena, &telemetry_gc_info(&arena)->base, size);
}

void *telemetry_encode_snapshot(size_t *size) {
    struct arena arena = {0};
    return encode_and_free(&arena, &telemetry_snapshot(&arena, WITH_ALL_CYCLES)->base, size);
}
