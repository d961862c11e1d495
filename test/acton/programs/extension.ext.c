// The C side of extension.act.
#include "rts/io.h"
#include "rts/log.h"

void projectQ_extensionQ___ext_init__(void) {
    log_warn("extension %d", 1);
}

int64_t projectQ_extensionQ_worker_id(void) {
    return get_wtid();
}

bool projectQ_extensionQ_worker_context_is_consistent(void) {
    WorkerCtx context = GET_WCTX();
    return context != NULL && context->id == get_wtid() && context->uv_loop == get_uv_loop();
}

int64_t projectQ_extensionQ_shared_queue_id(void) {
    return SHARED_RQ;
}

bool projectQ_extensionQ_pause_works(void) {
    bool paused = acton_sync_pause_begin() == 0;
    acton_sync_pause_end();
    return paused;
}

bool projectQ_extensionQ_allocators_work(void) {
    uv_buf_t first, second;
    alloc_buffer(NULL, 100, &first);
    alloc_buffer(NULL, 100, &second);
    char *grown = acton_realloc(acton_strndup("abcdef", 3), 5000);
    return first.base != second.base && GC_base(first.base) && !strcmp(grown, "abc") &&
           ((int *)acton_calloc(10, sizeof(int)))[9] == 0;
}

$R projectQ_extensionQ_MoverD__move_toG_local(projectQ_extensionQ_Mover self, $Cont next,
                                              int64_t worker) {
    set_actor_affinity((int)worker);
    return $R_CONT(next, B_None);
}

$R projectQ_extensionQ_SenderD__send_unbufferedG_local(projectQ_extensionQ_Sender self, $Cont next,
                                                       $action receive, B_str text) {
    __typeof__(GET_SELF()) previous_actor = GET_SELF();
    SET_SELF(NULL);
    receive->$class->__asyn__(receive, text);
    SET_SELF(previous_actor);
    return $R_CONT(next, B_None);
}
