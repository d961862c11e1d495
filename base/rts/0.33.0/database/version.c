// The database's access to Acton 0.33.0.
#include "rts/database/version.h"

const char db_acton_version[] = "0.33.0";

B_dict db_create_dict(void) {
    return $NEW(B_dict, (B_Hashable)B_HashableD_intG_witness, NULL, NULL);
}

void *db_get_dict_value(B_dict dict, int64_t key) {
    return B_dictD_get(dict, toB_int(key), NULL);
}

void db_set_dict_value(B_dict dict, int64_t key, void *value) {
    B_dictD_setitem(dict, toB_int(key), value);
}

const char *db_call_catching_exception(void (*function)(void *context), void *context) {
    struct JumpBuf frame;
    if (!$PUSH(&frame)) {
        B_str message = B_exception_str($POP());
        unsigned char *text = acton_malloc_atomic((size_t)message->nbytes + 1);
        actStrCopyTo(text, message);
        text[message->nbytes] = '\0';
        return (const char *)text;
    }
    function(context);
    $DROP();
    return NULL;
}

void db_update_worker_count(B_Env env) {
    env->wthreads = env->nr_wthreads = env->rts->_wthreads = rts_worker_count();
}
