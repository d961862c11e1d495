// Says what a commit changes, as records.
#pragma once

#include "rts/message.h"

// The values of each kind of record. One of an ended message has its result or exception.
enum { DB_SELF, DB_CURRENT, DB_NEXT_STEP, DB_AWAITED, DB_CATCHER, DB_ACTOR_VALUES };
enum { DB_RECEIVER, DB_FIRST_STEP, DB_SEND_VALUES };

// For `rts_save_commit`.
bool db_save_commit(struct rts_actor *actor, enum rts_outcome outcome, void *next, void *value);

// Commits the new actors and buffered sends of `stand_in`, the creator of a construction outside a
// step, such as the boot. False if the program is stopping.
bool db_save_construction(struct rts_actor *stand_in);

// Commits a new program's `env` and the message `first`, which will construct its root actor.
void db_save_first_message(struct rts_actor *env, struct rts_message *first);
