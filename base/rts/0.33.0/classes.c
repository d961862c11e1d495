// The classes that Acton expects the runtime to define: Actor and Msg.
#include "rts/actor.h"
#include "rts/database/database.h"
#include "rts/database/message.h"
#include "rts/layer.h"

#define MESSAGE_BYTES (DB_SUPPORTED ? sizeof(struct db_message) : sizeof(struct rts_message))

// The descriptors of actors derive from struct B_Actor, so each pointer must be in the same place.
#define ASSERT_SAME_OFFSET(acton_member, member)                                                   \
    _Static_assert(offsetof(struct B_Actor, acton_member) == offsetof(struct rts_actor, member),   \
                   #member)
ASSERT_SAME_OFFSET($next, next);
ASSERT_SAME_OFFSET($arrivals, arrivals);
ASSERT_SAME_OFFSET($outgoing, last_send);
ASSERT_SAME_OFFSET(B_Msg, queue);
ASSERT_SAME_OFFSET($argument, argument);
ASSERT_SAME_OFFSET($catcher, catcher);
ASSERT_SAME_OFFSET($newborns, language_words);
_Static_assert(sizeof(struct B_Actor) == sizeof(struct rts_actor), "the headers have one size");
_Static_assert(sizeof(struct B_Msg) == sizeof(struct rts_message), "the messages have one size");

// ---- Msg ----

B_Msg $AFTER_NOW(B_float seconds, $Cont first) {
    return (B_Msg)rts_after_now_sized(seconds->val, first, MESSAGE_BYTES);
}

B_Msg $COMPLETED($WORD value) {
    return (B_Msg)rts_new_completed_message(value, MESSAGE_BYTES);
}

// ---- Actor ----

void B_ActorD___serialize__(B_Actor self, $Serial$state state) {
    acton_serialize_header(self, state);
}

B_Actor B_ActorD___deserialize__(B_Actor self, $Serial$state state) {
    return acton_deserialize_header(self, state);
}

void acton_register_classes(void) {
    static struct $SerializableG_class unused_class = {.$name = "$Fail"};
    acton_register_shared_classes(&B_ActorG_methods);
    // Stock Acton takes two more ids. The program's classes get those that follow, and they show in
    // serialized data, so the last is taken here too, though its class is not needed.
    $register(&B_EnvG_methods);
    $register(&unused_class);
}
