// Prints the fields of each message as C has them: message, name, number, type and label.
#include <stdio.h>

#include "telemetry/schema.h"

static const char *type_of(const ProtobufCFieldDescriptor *field) {
    static const char *const names[] = {[PROTOBUF_C_TYPE_SINT32] = "sint32",
                                        [PROTOBUF_C_TYPE_UINT64] = "uint64",
                                        [PROTOBUF_C_TYPE_DOUBLE] = "double",
                                        [PROTOBUF_C_TYPE_BOOL] = "bool",
                                        [PROTOBUF_C_TYPE_STRING] = "string"};
    const ProtobufCMessageDescriptor *nested = field->descriptor;
    return nested ? nested->name : names[field->type];
}

static void print_fields(const ProtobufCMessageDescriptor *message) {
    static const char *const labels[] = {[PROTOBUF_C_LABEL_REQUIRED] = "single",
                                         [PROTOBUF_C_LABEL_NONE] = "single",
                                         [PROTOBUF_C_LABEL_OPTIONAL] = "optional",
                                         [PROTOBUF_C_LABEL_REPEATED] = "repeated"};
    for (unsigned i = 0; i < message->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->fields[i];
        printf("%s %s %u %s %s\n", message->name, field->name, field->id, type_of(field),
               labels[field->label]);
        if (field->descriptor)
            print_fields(field->descriptor);
    }
}

int main(void) {
    print_fields(&PROTOBUF_TYPE(snapshot));
    return 0;
}
