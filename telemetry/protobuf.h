// Declares protobuf-c messages from tables, so that building the runtime needs no protoc.
// The tests check each table against the .proto file that it stands for.
//
// A table is a macro of rows X(M, label, type, name, number), in rising order of number:
//
//     #define POINT(X, M) X(M, PLAIN, UINT64, x, 1) X(M, REPEATED, MESSAGE(point), near, 2)
//     PROTOBUF_DECLARE(point, POINT);           // struct point, laid out as protoc-c would
//     PROTOBUF_DEFINE(point, "Point", POINT);   // its descriptor, in one C file
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "telemetry/arena.h"

#define PROTOBUF_TYPE(M) telemetry_##M##_descriptor

// A new message in an arena; the further arguments are designated initializers.
#define PROTOBUF_NEW(arena, M, ...)                                                                \
    ((struct M *)telemetry_copy(                                                                   \
        arena, &(struct M){.base.descriptor = &PROTOBUF_TYPE(M), __VA_ARGS__}, sizeof(struct M)))

// Appends to a repeated field, which the caller has given room.
#define PROTOBUF_APPEND(message, field, value) ((message)->field[(message)->n_##field++] = (value))

struct bytes telemetry_encode(struct arena *arena, const ProtobufCMessage *message);

// The same, after its length as a varint.
struct bytes telemetry_encode_delimited(struct arena *arena, const ProtobufCMessage *message);

// NULL if the bytes are no such message.
void *telemetry_decode(struct arena *arena, const ProtobufCMessageDescriptor *type,
                       struct bytes bytes);

// For code that walks any message: how many values a field has, and where each one is.
size_t telemetry_value_count(const ProtobufCMessage *message,
                             const ProtobufCFieldDescriptor *field);
const void *telemetry_value_at(const ProtobufCMessage *message,
                               const ProtobufCFieldDescriptor *field, size_t index);

// clang-format off
// Each type: in C, in protobuf-c, its descriptor and its default.
#define PROTOBUF_BOOL       protobuf_c_boolean, BOOL,    NULL, NULL
#define PROTOBUF_DOUBLE     double,             DOUBLE,  NULL, NULL
#define PROTOBUF_FIXED64    uint64_t,           FIXED64, NULL, NULL
#define PROTOBUF_SINT32     int32_t,            SINT32,  NULL, NULL
#define PROTOBUF_SINT64     int64_t,            SINT64,  NULL, NULL
#define PROTOBUF_UINT64     uint64_t,           UINT64,  NULL, NULL
#define PROTOBUF_STRING     const char *,       STRING,  NULL, protobuf_c_empty_string
#define PROTOBUF_MESSAGE(M) struct M *,         MESSAGE, &PROTOBUF_TYPE(M), NULL

// Each label. PLAIN is left out when zero or NULL. REQUIRED is always written, and decoding fails
// without it. OPTIONAL is written if `has_<name>` is set. REPEATED has `n_<name>` values.
#define PROTOBUF_MEMBER_PLAIN(name, c_type, ...)    c_type name;
#define PROTOBUF_MEMBER_REQUIRED(name, c_type, ...) c_type name;
#define PROTOBUF_MEMBER_OPTIONAL(name, c_type, ...) protobuf_c_boolean has_##name; c_type name;
#define PROTOBUF_MEMBER_REPEATED(name, c_type, ...) size_t n_##name; c_type *name;

#define PROTOBUF_LABEL_PLAIN(M, name)    PROTOBUF_C_LABEL_NONE,     0
#define PROTOBUF_LABEL_REQUIRED(M, name) PROTOBUF_C_LABEL_REQUIRED, 0
#define PROTOBUF_LABEL_OPTIONAL(M, name) PROTOBUF_C_LABEL_OPTIONAL, offsetof(struct M, has_##name)
#define PROTOBUF_LABEL_REPEATED(M, name) PROTOBUF_C_LABEL_REPEATED, offsetof(struct M, n_##name)

#define PROTOBUF_APPLY(macro, ...) macro(__VA_ARGS__)

#define PROTOBUF_MEMBER(M, label, type, name, number)                                              \
    PROTOBUF_APPLY(PROTOBUF_MEMBER_##label, name, PROTOBUF_##type)

#define PROTOBUF_FIELD(M, label, type, name, number)                                               \
    PROTOBUF_APPLY(PROTOBUF_FIELD_OF, M, name, number, PROTOBUF_LABEL_##label(M, name),            \
                   PROTOBUF_##type)
#define PROTOBUF_FIELD_OF(M, member, number, rule, count_offset, c_type, wire, nested, initial)    \
    {.name = #member, .id = number, .label = rule, .type = PROTOBUF_C_TYPE_##wire,                 \
     .quantifier_offset = count_offset, .offset = offsetof(struct M, member),                      \
     .descriptor = nested, .default_value = initial,                                               \
     .flags = rule == PROTOBUF_C_LABEL_REPEATED && PROTOBUF_C_TYPE_##wire < PROTOBUF_C_TYPE_STRING \
                  ? PROTOBUF_C_FIELD_FLAG_PACKED : 0},

// The decoder finds a field by its range of numbers; here each has a range to itself.
#define PROTOBUF_INDEX(M, label, type, name, number) M##_index_of_##name,
#define PROTOBUF_RANGE(M, label, type, name, number) {number, M##_index_of_##name},

#define PROTOBUF_DECLARE(M, TABLE)                                                                 \
    struct M { ProtobufCMessage base; TABLE(PROTOBUF_MEMBER, M) };                                 \
    extern const ProtobufCMessageDescriptor PROTOBUF_TYPE(M)

#define PROTOBUF_DEFINE(M, proto_name, TABLE)                                                      \
    enum { TABLE(PROTOBUF_INDEX, M) M##_field_count };                                             \
    const ProtobufCMessageDescriptor PROTOBUF_TYPE(M) = {                                          \
        .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,                                             \
        .name = proto_name,                                                                        \
        .sizeof_message = sizeof(struct M),                                                        \
        .n_fields = M##_field_count,                                                               \
        .fields = (const ProtobufCFieldDescriptor[]){TABLE(PROTOBUF_FIELD, M)},                    \
        .n_field_ranges = M##_field_count,                                                         \
        .field_ranges = (const ProtobufCIntRange[]){TABLE(PROTOBUF_RANGE, M) {0, M##_field_count}},\
    }

// Both at once, for a message that one file keeps to itself.
#define PROTOBUF_PRIVATE(M, proto_name, TABLE)                                                     \
    PROTOBUF_DECLARE(M, TABLE);                                                                    \
    PROTOBUF_DEFINE(M, proto_name, TABLE)
// clang-format on
