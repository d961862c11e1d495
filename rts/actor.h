// The operations on actors and messages that a language needs beyond those of acton_rts.h.
#pragma once

#include <inttypes.h>

#include "acton_rts.h"

// The first line of the report of an unhandled exception; takes a class's name and an actor's id.
#define RTS_UNHANDLED_HEADING "Unhandled exception in actor: %s[%" PRId64 "]:"

// As rts_actor_new(), for zeroed memory whose first word is already the class.
void rts_init_actor(struct rts_actor *actor);

// As rts_pin(), for an actor that the calling worker runs, or that has not been sent anything.
bool rts_pin_actor(struct rts_actor *actor, int worker_id);

// As rts_after_sized(), with the delay counted from the present time.
struct rts_message *rts_after_now_sized(double seconds, void *first, size_t bytes);

// A zeroed message of `bytes` bytes that has already ended with the result `value`.
struct rts_message *rts_new_completed_message(void *value, size_t bytes);

// On a worker, outside a step: makes a stand-in the running actor, so that sends are buffered.
void rts_begin_buffering_sends(void);

// Delivers the stand-in's sends, and leaves the worker with no running actor again.
void rts_end_buffering_sends(void);
