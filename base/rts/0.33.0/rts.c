// Acton's builtins include this file. It has the class table of Actor, because their generated code
// has a tentative definition of it. The rest of the runtime is compiled apart from them, so that it
// is optimized in Debug builds too.
#include "rts.h"

B_NoneType B_ActorD___init__(B_Actor self) {
    (void)self;
    return B_None;
}

B_NoneType B_ActorD___resume__(B_Actor self) {
    (void)self;
    return B_None;
}

// Its address tells generated code that an actor needs no finalizer.
B_NoneType B_ActorD___cleanup__(B_Actor self) {
    (void)self;
    return B_None;
}

// Its address tells $ConstructionStartup() that an actor needs no first message.
B_Msg B_ActorD___startup__(B_Actor self) {
    (void)self;
    return $COMPLETED(B_None);
}

$R B_ActorD___startup__G_local(B_Actor self, $Cont C_cont) {
    (void)self;
    return $R_CONT(C_cont, B_None);
}

struct B_ActorG_class B_ActorG_methods = {
    .$name = "Actor",
    .$class_id = UNASSIGNED,
    .__init__ = B_ActorD___init__,
    .__serialize__ = B_ActorD___serialize__,
    .__deserialize__ = B_ActorD___deserialize__,
    .__resume__ = B_ActorD___resume__,
    .__cleanup__ = B_ActorD___cleanup__,
    .__startup__ = B_ActorD___startup__,
    .__startup__G_local = B_ActorD___startup__G_local,
};
