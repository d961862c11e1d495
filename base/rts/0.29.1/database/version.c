// The database's access to Acton 0.29.1.
#include "rts/database/version.h"

const char db_acton_version[] = "0.29.1";

#define INT_WITNESS ((B_Hashable)B_HashableD_intG_witness)

B_dict db_create_dict(void) {
    return $NEW(B_dict, INT_WITNESS, NULL, NULL);
}

void *db_get_dict_value(B_dict dict, int64_t key) {
    return B_dictD_get(dict, INT_WITNESS, toB_int(key), NULL);
}

void db_set_dict_value(B_dict dict, int64_t key, void *value) {
    B_dictD_setitem(dict, INT_WITNESS, toB_int(key), value);
}

const char *db_call_catching_exception(void (*function)(void *context), void *context) {
    if (!$PUSH()) {
        B_BaseException exception = $POP();
        return (const char *)fromB_str(exception->$class->__str__(exception));
    }
    function(context);
    $DROP();
    return NULL;
}

// Every future belongs to a message that was sent.
bool db_is_stored_inline(struct rts_message *future) {
    (void)future;
    return false;
}

// A new actor has no state to save: its first message runs its constructor.
struct rts_actor *db_pop_new_actor(struct rts_actor *creator) {
    (void)creator;
    return NULL;
}

void db_update_worker_count(B_Env env) {
    env->nr_wthreads = rts_worker_count();
}
