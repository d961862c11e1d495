// The continuation classes that the runtime defines, and the serializers of its classes. The
// version's layer.h defines ACTON_CONT_CLASS() and ACTON_REMEMBER_OBJECT() for these.
#pragma once

#include "rts/rts.h"

// The serializers of a class whose words after the first are `fields`: `o` for an object and `w`
// for a plain word.
void acton_serialize_fields(void *self, const char *fields, $Serial$state state);
void *acton_deserialize_fields(void *class, size_t bytes, const char *fields, $Serial$state state);

#define ACTON_FIELD_SERIALIZERS(name, class, type, fields)                                         \
    static void serialize_##name(void *self, $Serial$state state) {                                \
        acton_serialize_fields(self, fields, state);                                               \
    }                                                                                              \
    static void *deserialize_##name(void *self, $Serial$state state) {                             \
        (void)self;                                                                                \
        return acton_deserialize_fields(&class, sizeof(type), fields, state);                      \
    }

// The serializers of the scheduler's part of an actor or a message. They raise ValueError unless
// the database calls them, which stores that part by itself.
void acton_serialize_header(void *self, $Serial$state state);
void *acton_deserialize_header(void *self, $Serial$state state);

// A continuation that holds two objects.
struct acton_pair_cont {
    struct $ContG_class *$class;
    void *first;
    void *second;
};
$Cont acton_new_pair_cont(struct $ContG_class *class, void *first, void *second);

// Registers the classes that have fixed ids, and the first that has not, with the serializer, and
// describes them to the scheduler.
void acton_register_shared_classes(void *actor_class);
