// Exceptions that unwind the C stack, as Acton's do: each worker has a stack of jump buffers.
#pragma once

#include <setjmp.h>

#include "rts/worker.h"

// Has the layout of Acton's JumpBuf. Whoever pushes it owns it, in memory that is scanned.
struct __attribute__((may_alias)) rts_handler {
    jmp_buf buffer;  // For _setjmp().
    void *exception; // Valid after a jump to `buffer`.
    struct rts_handler *outer;
};

static inline struct rts_handler *rts_handler_push(struct rts_worker *worker,
                                                   struct rts_handler *handler) {
    handler->outer = worker->handler;
    return worker->handler = handler;
}

static inline struct rts_handler *rts_handler_pop(struct rts_worker *worker) {
    struct rts_handler *handler = worker->handler;
    worker->handler = handler->outer;
    return handler;
}

// Jumps to the innermost handler, which stays on the stack. Returns only if there is none.
static inline void rts_handler_raise(struct rts_worker *worker, void *exception) {
    struct rts_handler *handler = worker->handler;
    if (!handler)
        return;
    handler->exception = exception;
    _longjmp(handler->buffer, 1);
}
