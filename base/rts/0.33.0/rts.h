// What Acton's generated code, builtins and C extensions expect of the runtime, under their names.
#pragma once

#include "builtin/builtin.h"
#include "common.h"

#define ACTON_ACTOR B_Actor
#include "scheduling.h"

// ---- Actors ----

// struct rts_actor, word for word, since the descriptor of each actor class starts with this one's.
// Code outside the runtime may use `$class`, `$affinity` and `$globkey`.
struct B_Actor {
    struct B_ActorG_class *$class;
    B_Actor $next;
    B_Msg $arrivals;
    uint64_t $message_counts;
    uint64_t $turn_state;
    int64_t $affinity;
    B_Msg $outgoing;
    B_Msg B_Msg;
    void *$argument;
    $Catcher $catcher;
    void *$newborns;
    int64_t $globkey;
};
// clang-format off
#define B_ActorG_GCFIELDS(F, X)                                                                    \
    F(struct B_Actor, $next, X)           F(struct B_Actor, $arrivals, X)                          \
    F(struct B_Actor, $message_counts, X) F(struct B_Actor, $turn_state, X)                        \
    F(struct B_Actor, $affinity, X)       F(struct B_Actor, $outgoing, X)                          \
    F(struct B_Actor, B_Msg, X)           F(struct B_Actor, $argument, X)                          \
    F(struct B_Actor, $catcher, X)        F(struct B_Actor, $newborns, X)                          \
    F(struct B_Actor, $globkey, X)
// clang-format on
#define B_ActorG_GCKIND ACTON_GC_CLASS_KIND

void B_ActorD___serialize__(B_Actor self, $Serial$state state);
B_Actor B_ActorD___deserialize__(B_Actor self, $Serial$state state);

#define $NEWACTOR($T)                                                                              \
    (($T)acton_init_actor(acton_new(sizeof(struct $T), &$T##G_methods, B_ActorG_GCKIND)))

// ---- Construction; see construction.c ----

// Returns the creator, for $ConstructionEnd() or $ConstructionAbort().
B_Actor $ConstructionBegin(void);
B_NoneType $ConstructionEnter(B_Actor actor);
void $InstallFinalizer(void *actor, GC_finalization_proc finalizer);
B_NoneType $ConstructionStartup(B_Actor actor);
B_NoneType $ConstructionEnd(B_Actor creator);
B_NoneType $ConstructionAbort(B_Actor creator, B_BaseException exception);

// ---- Messages ----

// struct rts_message, word for word. Messages are scanned whole, which spares the marker a load.
struct B_Msg {
    struct B_MsgG_class *$class;
    B_Msg $next;
    B_Actor $to;
    $WORD value;
    uint64_t $baseline;
    B_Actor $waiting;
};
// clang-format off
#define B_MsgG_GCFIELDS(F, X)                                                                      \
    F(struct B_Msg, $next, X)     F(struct B_Msg, $to, X) F(struct B_Msg, value, X)                \
    F(struct B_Msg, $baseline, X) F(struct B_Msg, $waiting, X)
// clang-format on

// As $AFTER(), with the delay counted from the present time.
B_Msg $AFTER_NOW(B_float seconds, $Cont first);

// A future that already has its result.
B_Msg $COMPLETED($WORD value);
