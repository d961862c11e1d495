// The calls into the scheduler that every Acton version's rts.h offers, under Acton's names. That
// header defines ACTON_ACTOR, the version's pointer type for any actor, first.
#pragma once

#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

// ---- Actors and messages ----

// Gives a zeroed actor, whose class is set, its id and affinity. Returns `actor`.
void *acton_init_actor(void *actor);

// The actor that is running or being constructed; NULL outside a step.
ACTON_ACTOR acton_self(void);
#define GET_SELF() acton_self()

// On a worker. While the actor is NULL, sends outside a constructor are delivered at once and not
// buffered. The caller must restore the previous actor before it returns to Acton code.
void acton_set_self(ACTON_ACTOR actor);
#define SET_SELF(actor) acton_set_self(actor)

B_Msg $ASYNC(ACTON_ACTOR to, $Cont first);
B_Msg $AFTER(B_float seconds, $Cont first);
#define $AWAIT(next, future) $R_WAIT(next, future)

// A continuation that ignores its argument and passes `value` to `next`.
$Cont $CONSTCONT($WORD value, $Cont next);

void B_MsgD___serialize__(B_Msg self, $Serial$state state);
B_Msg B_MsgD___deserialize__(B_Msg self, $Serial$state state);

// ---- A `try` that spans steps. builtin/exceptions.h declares the one within a step. ----

// `body` gets True now, and False after an exception.
$R $PUSH_C($Cont body);
#define $PUSHF_C $PUSH_C
void $DROP_C(void);
B_BaseException $POP_C(void);
#define $RAISE_C $RAISE

// ---- Workers ----

// The `$affinity` of an actor that any worker may run.
#define SHARED_RQ (-1)

// Workers are numbered from 0, the main thread, to `num_wthreads`, which is below MAX_WTHREADS.
#define MAX_WTHREADS (RTS_CFG_THREADS ? RTS_CFG_MAX_WTHREADS + 1 : 1)
extern int64_t num_wthreads;

// Written once, before module initialization.
typedef struct WorkerCtx {
    int64_t id;
    uv_loop_t *uv_loop;
} *WorkerCtx;
extern WorkerCtx wctxs[MAX_WTHREADS];

// NULL on a thread that is not a worker.
WorkerCtx get_wctx(void);
#define GET_WCTX() get_wctx()

int get_wtid(void);
void pin_actor_affinity(void);
void set_actor_affinity(int worker_id);

// ---- The process ----

#ifdef __gnu_linux__
#define IS_GNU_LINUX
#elif defined(__APPLE__)
#define IS_MACOS
#endif

extern pid_t pid;

// Ends the program with the status in `return_val`.
extern int return_val;
void rts_shutdown(void);
