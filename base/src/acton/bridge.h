// Defines the functions of acton.rts that every Acton version has. Each version's rts.ext.c
// includes this file once, after that version's builtin_values.h and census.h.
#pragma once

#include "acton_rts.h"
#include "telemetry/census.h"
#include "telemetry/snapshot.h"

void actonQ_rtsQ___ext_init__(void) {}

// ---- Messages as records and as bytes ----

static B_tuple convert_message(const ProtobufCMessage *message);

static $WORD convert_value(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                           size_t index) {
    const void *value = telemetry_value_at(message, field, index);
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return convert_message(*(const ProtobufCMessage *const *)value);
    case PROTOBUF_C_TYPE_STRING:
        return new_str(*(const char *const *)value);
    case PROTOBUF_C_TYPE_BOOL:
        return toB_bool(*(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_DOUBLE:
        return toB_float(*(const double *)value);
    case PROTOBUF_C_TYPE_SINT32:
        return toB_int(*(const int32_t *)value);
    default:
        return toB_u64(*(const uint64_t *)value);
    }
}

static $WORD convert_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    size_t count = telemetry_value_count(message, field);
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return count > 0 ? convert_value(message, field, 0) : B_None;
    B_list list = new_list(count);
    for (size_t i = 0; i < count; i++)
        append_element(list, convert_value(message, field, i));
    return list;
}

static B_tuple convert_message(const ProtobufCMessage *message) {
    B_tuple record = new_tuple(message->descriptor->n_fields);
    for (int i = 0; i < record->size; i++)
        set_component(record, i, convert_field(message, &message->descriptor->fields[i]));
    return record;
}

// These two free the arena that holds the message.

static B_tuple finish_as_record(struct arena *arena, const ProtobufCMessage *message) {
    B_tuple record = convert_message(message);
    telemetry_arena_free(arena);
    return record;
}

static B_bytes finish_as_bytes(struct arena *arena, const ProtobufCMessage *message) {
    struct bytes encoded = telemetry_encode(arena, message);
    B_bytes bytes = new_bytes(encoded.data, encoded.size);
    telemetry_arena_free(arena);
    return bytes;
}

// Every function takes a capability, which only the type checker uses.
#define CAPABILITY CAPABILITY_TYPE capability __attribute__((unused))

B_tuple actonQ_rtsQ_get_gc_info(CAPABILITY) {
    struct arena arena = {0};
    return finish_as_record(&arena, &telemetry_gc_info(&arena)->base);
}

B_bytes actonQ_rtsQ_encode_gc_info(CAPABILITY) {
    struct arena arena = {0};
    return finish_as_bytes(&arena, &telemetry_gc_info(&arena)->base);
}

B_tuple actonQ_rtsQ_get_snapshot(CAPABILITY) {
    struct arena arena = {0};
    return finish_as_record(&arena, &telemetry_snapshot(&arena, WITH_ALL_CYCLES)->base);
}

B_bytes actonQ_rtsQ_encode_snapshot(CAPABILITY) {
    struct arena arena = {0};
    return finish_as_bytes(&arena, &telemetry_snapshot(&arena, WITH_ALL_CYCLES)->base);
}

// ---- The census ----

static void append_class_count(B_list rows, const char *name, struct census_row row) {
    B_tuple record = new_tuple(3);
    set_component(record, 0, new_str(name));
    set_component(record, 1, toB_u64(row.objects));
    set_component(record, 2, toB_u64(row.bytes));
    append_element(rows, record);
}

B_list actonQ_rtsQ_get_heap_census(CAPABILITY) {
    struct arena arena = {0};
    struct census census = acton_take_census(&arena);
    B_list rows = new_list(census.class_count + 2);
    for (size_t i = 0; i < census.class_count; i++) {
        const struct rts_class *type = census.classes[i].type;
        append_class_count(rows, unmangle_name((char *)type->name), census.classes[i]);
    }
    append_class_count(rows, CENSUS_OTHER_SCANNED, census.other_scanned);
    append_class_count(rows, CENSUS_OTHER_POINTER_FREE, census.other_pointer_free);
    telemetry_arena_free(&arena);
    return rows;
}
