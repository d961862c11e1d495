// What the shared files of the Acton layer need from this version, and what its own files share.
#pragma once

#include "rts/continuations.h"

#define ACTON_NEW_STR(text) actStrFromCStringCopy(text)

// Lets later rows of a serialization refer to `object`, which is being deserialized.
#define ACTON_REMEMBER_OBJECT(object, state) $DREGISTER(object, state)

// The class table of a continuation whose serializers come from ACTON_FIELD_SERIALIZERS(kind, ...).
#define ACTON_CONT_CLASS(name, kind, call)                                                         \
    {                                                                                              \
        .$name = name,                                                                             \
        .$class_id = UNASSIGNED,                                                                   \
        .__init__ = $ContD___init__,                                                               \
        .__serialize__ = (void *)serialize_##kind,                                                 \
        .__deserialize__ = (void *)deserialize_##kind,                                             \
        .__call__ = call,                                                                          \
    }

// Registers the runtime's classes with the serializer, and describes them to the scheduler.
void acton_register_classes(void);

// Prints what the scheduler's `report_unhandled` is given.
struct rts_actor;
void acton_report_unhandled(struct rts_actor *actor, void *exception);

// Prints `heading`, and the text of `exception` on the next line, on stderr.
void acton_print_exception(const char *heading, B_BaseException exception);

// Both before the runtime starts: its flags, signals and stacks, and the collector's mode.
void acton_configure_process(void);
void acton_configure_collector(void);

// After the runtime has started, and before the first actor is constructed.
void acton_init_construction(void);
