// What a store of actors' state needs of the scheduler: a say in each commit, messages with room
// for its own data, and ways to put back what it saved. base/rts/database/ is such a store.
#pragma once

#include "acton_rts.h"

// If set, before rts_run(), this is called whenever a message ends or awaits, before any other
// actor can see an effect of that. The message is `actor->queue`, and its sends are still buffered.
// `next` and `value` are those of the step's result. It may block. If it returns false, nothing is
// delivered or published, and the actor never runs again.
extern bool (*rts_save_commit)(struct rts_actor *actor, enum rts_outcome outcome, void *next,
                               void *value);

// As rts_send() and rts_after(), with a zeroed message of `bytes` bytes.
struct rts_message *rts_send_sized(void *actor, void *first, size_t bytes);
struct rts_message *rts_after_sized(double seconds, void *first, size_t bytes);

// A negative number that no actor has or will get. Any thread.
int64_t rts_new_id(void);

// The rest is for the main thread, before rts_run().

// Makes all later ids lower than `id`.
void rts_restore_ids(int64_t id);

// Makes `message` the current one of its idle actor, to go on with its `cont` once `future` ends.
void rts_restore_await(struct rts_message *message, struct rts_message *future);
