// What the database needs from an Acton version. base/rts/VERSION/database/ implements it.
#pragma once

#include "acton_rts.h"
#include "rts/rts.h"

// Stored in the label, since class ids and serialized forms differ between versions.
extern const char db_acton_version[];

// Replaces the builtins' serializers that crash on ordinary values or corrupt them. Call it after
// the program's classes are registered, and before any worker runs.
void db_patch_builtin_serializers(void);

// A dict with int keys. db_get_dict_value() returns NULL if `key` is absent.
B_dict db_create_dict(void);
void *db_get_dict_value(B_dict dict, int64_t key);
void db_set_dict_value(B_dict dict, int64_t key, void *value);

// Calls `function(context)`. Returns the text of the exception that it raised, or NULL.
const char *db_call_catching_exception(void (*function)(void *context), void *context);

// True for a future that has no record of its own, and is serialized as a value by its holder.
bool db_is_stored_inline(struct rts_message *future);

// Removes and returns one of the actors that `creator` has constructed since its last commit, or
// NULL if there is none. Only on the thread that runs `creator`.
struct rts_actor *db_pop_new_actor(struct rts_actor *creator);

// Replaces the stored worker count in a restored `env` with that of this run.
void db_update_worker_count(B_Env env);
