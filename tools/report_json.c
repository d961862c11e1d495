// Turns any of our messages into JSON by walking its descriptor.
#include "tools/report_json.h"

#include <math.h>
#include <stdlib.h>
#include <yyjson.h>

#include "telemetry/text.h"
#include "tools/fail.h"

struct converter {
    yyjson_mut_doc *json;
    struct arena *arena;
};

static yyjson_mut_val *object_of(struct converter to, const ProtobufCMessage *message);

static yyjson_mut_val *value_of(struct converter to, const ProtobufCMessage *message,
                                const ProtobufCFieldDescriptor *field, size_t index) {
    const void *value = telemetry_value_at(message, field, index);
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return object_of(to, *(const ProtobufCMessage *const *)value);
    case PROTOBUF_C_TYPE_STRING:
        return yyjson_mut_str(to.json, telemetry_utf8(to.arena, *(const char *const *)value));
    case PROTOBUF_C_TYPE_BOOL:
        return yyjson_mut_bool(to.json, *(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_DOUBLE:
        return isfinite(*(const double *)value) ? yyjson_mut_real(to.json, *(const double *)value)
                                                : yyjson_mut_null(to.json);
    case PROTOBUF_C_TYPE_SINT32:
        return yyjson_mut_sint(to.json, *(const int32_t *)value);
    default:
        return yyjson_mut_uint(to.json, *(const uint64_t *)value);
    }
}

static yyjson_mut_val *field_of(struct converter to, const ProtobufCMessage *message,
                                const ProtobufCFieldDescriptor *field) {
    size_t count = telemetry_value_count(message, field);
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return count > 0 ? value_of(to, message, field, 0) : yyjson_mut_null(to.json);
    yyjson_mut_val *array = yyjson_mut_arr(to.json);
    for (size_t i = 0; i < count; i++)
        yyjson_mut_arr_append(array, value_of(to, message, field, i));
    return array;
}

static yyjson_mut_val *object_of(struct converter to, const ProtobufCMessage *message) {
    yyjson_mut_val *object = yyjson_mut_obj(to.json);
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        yyjson_mut_obj_add_val(to.json, object, field->name, field_of(to, message, field));
    }
    return object;
}

static void write_line(FILE *out, struct arena *arena, const struct snapshot *snapshot) {
    struct converter to = {yyjson_mut_doc_new(NULL), arena};
    yyjson_mut_doc_set_root(to.json, object_of(to, &snapshot->base));
    char *line = yyjson_mut_write(to.json, YYJSON_WRITE_ESCAPE_UNICODE, NULL);
    if (!line)
        fail("out of memory");
    fprintf(out, "%s\n", line);
    free(line);
    yyjson_mut_doc_free(to.json);
}

enum recording_status json_dump(FILE *out, struct recording *recording) {
    for (;;) {
        struct arena arena = {0};
        struct snapshot *snapshot = NULL;
        enum recording_status status = telemetry_recording_read(recording, &arena, &snapshot);
        if (status == RECORDING_RECORD)
            write_line(out, &arena, snapshot);
        telemetry_arena_free(&arena);
        if (status != RECORDING_RECORD)
            return status;
    }
}
