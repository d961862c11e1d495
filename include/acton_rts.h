// The runtime's C interface: actors, messages, timers and I/O. docs/c-api.md is the guide.
// Allocation is in gc/alloc.h, and the collector's state in gc/info.h.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gc/alloc.h"
#include "gc/info.h"

struct uv_buf_t;
struct uv_handle_s;
struct uv_loop_s;

// ---- The program ----

// Starts the runtime on the main thread, and removes the --rts-* flags from the arguments. The
// caller then makes its first actors and sends them messages.
void rts_init(int *argc, char **argv);

// Runs actors until rts_stop(), SIGINT or SIGTERM, and returns the exit status.
int rts_run(void);

// Steps that are running finish, and no other starts. The first call's status wins. Any thread.
void rts_stop(int status);

// ---- Steps ----

enum rts_outcome { RTS_DONE, RTS_FAIL, RTS_CONTINUE, RTS_AWAIT };

// What follows a step. Made by rts_done(), rts_fail(), rts_continue() or rts_await().
struct rts_result {
    enum rts_outcome outcome;
    void *next;
    void *value;
};

// Describes a kind of actor or of continuation.
struct __attribute__((may_alias)) rts_class {
    const char *name;
    void *reserved[RTS_CFG_STEP_OFFSET / sizeof(void *) - 1];
    struct rts_result (*step)(void *closure, void *argument); // Continuations only.
};

// A continuation is any struct that starts with this one; the rest is what its step needs.
struct __attribute__((may_alias)) rts_cont {
    const struct rts_class *type;
};

// Defines the continuation class `identifier`; the step's body follows. It sees its continuation as
// `closure`, and as `argument` what rts_continue() passed or what the awaited message returned.
#define RTS_STEP(identifier)                                                                       \
    static struct rts_result identifier##_step(void *closure, void *argument);                     \
    static const struct rts_class identifier = {.name = #identifier, .step = identifier##_step};   \
    static struct rts_result identifier##_step(void *closure __attribute__((unused)),              \
                                               void *argument __attribute__((unused)))

// A new continuation: RTS_CONT(count_down, struct counter, .left = 3).
#define RTS_CONT(identifier, closure_type, ...)                                                    \
    __extension__({                                                                                \
        closure_type *rts_closure_ = gc_alloc_exact(sizeof(closure_type));                         \
        *rts_closure_ = (closure_type){__VA_ARGS__};                                               \
        ((struct rts_cont *)rts_closure_)->type = &(identifier);                                   \
        rts_closure_;                                                                              \
    })

// A message, which is also the future of its result.
struct rts_message;

// Ends the message with a result.
static inline struct rts_result rts_done(void *value) {
    return (struct rts_result){RTS_DONE, NULL, value};
}

// Goes to the innermost rts_try() handler, or else fails the message. The text must outlive it.
static inline struct rts_result rts_fail(const char *exception) {
    return (struct rts_result){RTS_FAIL, NULL, (void *)exception};
}

// Runs `next` as the next step of the same message.
static inline struct rts_result rts_continue(void *next, void *argument) {
    return (struct rts_result){RTS_CONTINUE, next, argument};
}

// Suspends the whole actor until `future` ends, then runs `next` with its result, or fails with its
// exception. Any actor may await a future, at any time and more than once.
static inline struct rts_result rts_await(void *next, struct rts_message *future) {
    return (struct rts_result){RTS_AWAIT, next, future};
}

// Makes the continuation `handler` the next step after a failure, until rts_end_try().
void rts_try(void *handler);

// Removes the innermost handler and returns the exception that it caught, or NULL.
void *rts_end_try(void);

// ---- Actors ----

// An actor is any struct that starts with this one. Its members belong to the runtime.
struct __attribute__((may_alias)) rts_actor {
    const struct rts_class *type;
    struct rts_actor *next; // In an inbox, a pinned queue or a future's waiters.

    // Written by senders; see rts/mailbox.h.
    struct rts_message *_Atomic arrivals;
    _Atomic uint32_t pushed;

    // Written by whoever runs or schedules the actor.
    _Atomic uint32_t popped;
    uint32_t ready_stamp; // Not zero while this actor's wait for a worker is being timed.
    uint8_t phase;
    _Atomic bool delivering; // See rts/future.h.
    int64_t affinity;
    struct rts_message *last_send; // Of a circular list of the sends not yet delivered.
    struct rts_message *queue;     // Oldest first, starting with the current message.
    void *argument;                // For the current message's next step, or the awaited future.
    struct rts_catcher *catcher;
    void *language_words[RTS_CFG_ACTOR_HEADER_BYTES / sizeof(void *) - 11]; // May be empty.
    int64_t id;
};

// A new zeroed actor of `bytes` bytes. It lives while it is reachable or has work.
void *rts_actor_new(const struct rts_class *type, size_t bytes);

// The running actor; NULL outside a step.
void *rts_self(void);

// Has `actor` run the continuation `first`. A step's sends are delivered in order when its message
// ends or awaits. Sends from outside a step, such as from I/O callbacks, are delivered at once.
struct rts_message *rts_send(void *actor, void *first);

// From a step: sends to the running actor, `seconds` after the current message's baseline. That is
// the time of the timer or outside send that the message descends from, so periods do not drift.
struct rts_message *rts_after(double seconds, void *first);

// ---- Workers and I/O ----

// Workers are numbered from 1 to this. Worker 0, the main thread, runs only actors pinned to it,
// unless it is alone in a build without threads.
int rts_worker_count(void);

// The calling thread's worker, or -1 if it is none.
int rts_worker_id(void);

// A worker with little I/O to do, for a new connection.
int rts_choose_io_worker(void);

// Binds the running actor to a worker from its next step on. False if there is no such worker.
bool rts_pin(int worker_id);

// The calling worker's libuv loop. An actor that owns handles must be pinned to that worker.
struct uv_loop_s *rts_loop(void);

// A uv_alloc_cb that lends the worker's read buffer until the read callback returns.
void rts_lend_read_buffer(struct uv_handle_s *handle, size_t suggested, struct uv_buf_t *buffer);

// Returns true once every other worker waits between steps, which they do until rts_pause_end().
// False off a worker, before rts_run(), after rts_stop() and during another pause.
bool rts_pause_begin(void);
void rts_pause_end(void);
