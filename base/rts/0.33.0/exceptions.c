// Acton's exceptions, in terms of the scheduler's handlers. Generated code owns the frames.
#include <sys/uio.h>

#include "rts/actor.h"
#include "rts/handler.h"
#include "rts/language.h"
#include "rts/layer.h"
#include "rts/logging.h"

_Static_assert(sizeof(struct JumpBuf) == sizeof(struct rts_handler) &&
                   offsetof(struct JumpBuf, xval) == offsetof(struct rts_handler, exception) &&
                   offsetof(struct JumpBuf, prev) == offsetof(struct rts_handler, outer),
               "a handler is a JumpBuf");

JumpBuf $PUSH_BUF(JumpBuf frame) {
    return (JumpBuf)rts_handler_push(rts_this_worker, (struct rts_handler *)frame);
}

void $DROP(void) {
    rts_handler_pop(rts_this_worker);
}

B_BaseException $POP(void) {
    return rts_handler_pop(rts_this_worker)->exception;
}

// An exception's __str__ is the program's code, and may raise in its turn.
static B_str describe_exception(B_BaseException exception) {
    struct JumpBuf frame;
    if ($PUSH(&frame)) {
        B_str text = B_exception_str(exception);
        $DROP();
        return text;
    }
    $DROP();
    return actStrFromCStringCopy(unmangle_name(exception->$class->$name));
}

// The text may hold NUL bytes. One system call keeps other threads' output out of it.
void acton_print_exception(const char *heading, B_BaseException exception) {
    B_str text = describe_exception(exception);
    unsigned char *bytes = gc_alloc_atomic((size_t)text->nbytes);
    actStrCopyTo(bytes, text);
    struct iovec parts[] = {
        {(char *)heading, strlen(heading)}, {"\n  ", 3}, {bytes, (size_t)text->nbytes}, {"\n", 1}};
    (void)!writev(STDERR_FILENO, parts, sizeof parts / sizeof *parts);
}

void acton_report_unhandled(struct rts_actor *actor, void *exception) {
    char heading[sizeof(struct rts_class_name) + 64];
    snprintf(heading, sizeof heading, RTS_UNHANDLED_HEADING,
             rts_spell_class(actor->type->name).text, actor->id);
    acton_print_exception(heading, exception);
}

B_value $RAISE(B_BaseException e) {
    if (RTS_UNLIKELY(!rts_this_worker))
        rts_fatal(NULL, "%s was raised on a thread that is not a worker.",
                  unmangle_name(e->$class->$name));
    rts_handler_raise(rts_this_worker, e);
    // In module initialization or an I/O callback, neither of which can be abandoned halfway.
    acton_print_exception("ERROR: Unhandled exception outside an actor:", e);
    exit(EXIT_FAILURE);
}
