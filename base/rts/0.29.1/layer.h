// What the shared files of the Acton layer need from this version, and what its own files share.
#pragma once

#include "rts/continuations.h"

#define ACTON_NEW_STR(text) to$str(text)

// Lets later rows of a serialization refer to `object`, which is being deserialized.
#define ACTON_REMEMBER_OBJECT(object, state)                                                       \
    B_dictD_setitem((state)->done, (B_Hashable)B_HashableD_intG_witness,                           \
                    toB_int((state)->row_no - 1), object)

// The class table of a continuation whose serializers come from ACTON_FIELD_SERIALIZERS(kind, ...).
#define ACTON_CONT_CLASS(name, kind, call)                                                         \
    {                                                                                              \
        .$GCINFO = name,                                                                           \
        .$class_id = UNASSIGNED,                                                                   \
        .__init__ = $ContD___init__,                                                               \
        .__serialize__ = (void *)serialize_##kind,                                                 \
        .__deserialize__ = (void *)deserialize_##kind,                                             \
        .__bool__ = $ContD___bool__,                                                               \
        .__str__ = $ContD___str__,                                                                 \
        .__repr__ = $ContD___str__,                                                                \
        .__call__ = call,                                                                          \
    }

// Registers the runtime's classes with the serializer, and describes them to the scheduler.
void acton_register_classes(void);

// The continuation that calls the root actor's __init__.
$Cont acton_root_init($Actor root, B_Env env);

// Prints what the scheduler's `report_unhandled` is given.
struct rts_actor;
void acton_report_unhandled(struct rts_actor *actor, void *exception);
