// Acton's exceptions, in terms of the scheduler's handlers.
#include <stddef.h>

#include "rts/handler.h"
#include "rts/language.h"
#include "rts/layer.h"
#include "rts/logging.h"

_Static_assert(offsetof(struct JumpBuf, xval) == offsetof(struct rts_handler, exception) &&
                   offsetof(struct JumpBuf, prev) == offsetof(struct rts_handler, outer),
               "a handler starts with a JumpBuf");

// Every `for` loop pushes a handler, so they are pooled.
JumpBuf $PUSH_BUF(void) {
    struct rts_worker *worker = rts_this_worker;
    struct rts_handler *handler = worker->spare_handlers;
    if (RTS_UNLIKELY(!handler))
        handler = gc_alloc_exact(sizeof *handler);
    worker->spare_handlers = handler->outer;
    return (JumpBuf)rts_handler_push(worker, handler);
}

B_BaseException $POP(void) {
    struct rts_worker *worker = rts_this_worker;
    struct rts_handler *handler = rts_handler_pop(worker);
    B_BaseException exception = handler->exception;
    handler->exception = NULL;
    handler->outer = worker->spare_handlers;
    worker->spare_handlers = handler;
    return exception;
}

void $DROP(void) {
    $POP();
}

// An exception's __str__ is the program's code, and may raise in its turn.
static const char *describe(B_BaseException exception) {
    if ($PUSH()) {
        const char *text = (const char *)fromB_str(exception->$class->__str__(exception));
        $DROP();
        return text;
    }
    $POP();
    return unmangle_name(exception->$class->$GCINFO);
}

void $RAISE(B_BaseException exception) {
    if (RTS_UNLIKELY(!rts_this_worker))
        rts_fatal(NULL, "%s was raised on a thread that is not a worker.",
                  unmangle_name(exception->$class->$GCINFO));
    rts_handler_raise(rts_this_worker, exception);
    // In module initialization or an I/O callback, neither of which can be abandoned halfway.
    rts_fatal(NULL, "Unhandled exception outside an actor:\n  %s", describe(exception));
}

void acton_report_unhandled(struct rts_actor *actor, void *exception) {
    rts_print_unhandled(unmangle_name((char *)actor->type->name), actor->id, describe(exception));
}
