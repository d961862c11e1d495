// A message in a build with database support.
#pragma once

#include "rts/base.h"
#include "rts/durability.h"
#include "rts/message.h"

struct db_message {
    struct rts_message message;
    _Atomic int64_t id; // Set by whoever first needs it.
};

static inline int64_t db_message_id(void *message) {
    _Atomic int64_t *id = &((struct db_message *)message)->id;
    if (!rts_peek(id))
        atomic_compare_exchange_strong(id, &(int64_t){0}, rts_new_id());
    return rts_peek(id);
}
