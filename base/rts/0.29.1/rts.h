// What Acton's generated code, builtins and C extensions expect of the runtime, under their names.
#pragma once

#include "../builtin/builtin.h"
#include "common.h"

#define ACTON_ACTOR $Actor
#include "scheduling.h"

struct $ActorG_class {
    char *$GCINFO;
    int $class_id;
    $SuperG_class $superclass;
    void (*__init__)($Actor);
    void (*__serialize__)($Actor, $Serial$state);
    $Actor (*__deserialize__)($Actor, $Serial$state);
    bool (*__bool__)($Actor);
    B_str (*__str__)($Actor);
    B_str (*__repr__)($Actor);
    B_NoneType (*__resume__)($Actor);
    B_NoneType (*__cleanup__)($Actor);
};
extern struct $ActorG_class $ActorG_methods;

// The members of struct rts_actor that code outside the runtime may use.
struct $Actor {
    struct $ActorG_class *$class;
    void *reserved_before[4];
    int64_t $affinity;
    void *reserved_after[4];
    long $globkey;
};

B_NoneType $ActorD___cleanup__($Actor self);

void *acton_new_actor(void *class, size_t bytes);
#define $NEWACTOR($T) (($T)acton_new_actor(&$T##G_methods, sizeof(struct $T)))

void acton_install_finalizer(void *actor, void (*finalizer)(void *actor, void *unused));
#define $InstallFinalizer(actor, finalizer) acton_install_finalizer(actor, finalizer)

// Asks for the Env actor to be saved, which db_boot() does.
#define serialize_state_shortcut(actor) ((void)(actor))

bool B_MsgD___bool__(B_Msg self);
B_str B_MsgD___str__(B_Msg self);
B_str B_MsgD___repr__(B_Msg self);

#define $PUSHF $PUSH
