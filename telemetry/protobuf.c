// Encodes, decodes and walks protobuf-c messages that live in an arena.
#include "telemetry/protobuf.h"

#define VARINT_MAX_BYTES 10

struct bytes telemetry_encode(struct arena *arena, const ProtobufCMessage *message) {
    uint8_t *data = TELEMETRY_NEW(arena, uint8_t, protobuf_c_message_get_packed_size(message));
    return (struct bytes){(const char *)data, protobuf_c_message_pack(message, data)};
}

struct bytes telemetry_encode_delimited(struct arena *arena, const ProtobufCMessage *message) {
    size_t rest = protobuf_c_message_get_packed_size(message);
    uint8_t *data = TELEMETRY_NEW(arena, uint8_t, VARINT_MAX_BYTES + rest);
    size_t size = 0;
    for (; rest >= 0x80; rest >>= 7)
        data[size++] = (uint8_t)(rest | 0x80);
    data[size++] = (uint8_t)rest;
    return (struct bytes){(const char *)data, size + protobuf_c_message_pack(message, data + size)};
}

static void *allocate(void *arena, size_t size) {
    return telemetry_alloc(arena, 1, size);
}

static void leave_to_arena(void *arena, void *block) {
    (void)arena;
    (void)block;
}

void *telemetry_decode(struct arena *arena, const ProtobufCMessageDescriptor *type,
                       struct bytes bytes) {
    ProtobufCAllocator allocator = {allocate, leave_to_arena, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.data);
}

static const void *member_at(const ProtobufCMessage *message, unsigned offset) {
    return (const char *)message + offset;
}

size_t telemetry_value_count(const ProtobufCMessage *message,
                             const ProtobufCFieldDescriptor *field) {
    const void *quantifier = member_at(message, field->quantifier_offset);
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return *(const size_t *)quantifier;
    if (field->label == PROTOBUF_C_LABEL_OPTIONAL)
        return *(const protobuf_c_boolean *)quantifier ? 1 : 0;
    return 1;
}

const void *telemetry_value_at(const ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field, size_t index) {
    const void *member = member_at(message, field->offset);
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return member;
    // Of the types that tables may name, the others are pointers and 64-bit numbers.
    bool narrow = field->type == PROTOBUF_C_TYPE_BOOL || field->type == PROTOBUF_C_TYPE_SINT32;
    return *(const char *const *)member + index * (narrow ? sizeof(int32_t) : sizeof(uint64_t));
}
