// The classes that Acton expects the runtime to define: Actor, Msg and the root's continuation.
#include "acton_rts.h"
#include "gc/cleanup.h"
#include "rts/layer.h"
#include "rts/worker.h"

static bool is_true(void *self) {
    (void)self;
    return true;
}

// ---- Actor ----

void *acton_new_actor(void *class, size_t bytes) {
    $Actor actor = gc_alloc_exact(bytes);
    actor->$class = class;
    return acton_init_actor(actor);
}

void acton_install_finalizer(void *actor, void (*finalizer)(void *actor, void *unused)) {
    gc_cleanup_register(actor, finalizer);
}

$Actor acton_self(void) {
    return rts_self();
}

void acton_set_self($Actor actor) {
    rts_this_worker->running = (struct rts_actor *)actor;
}

static B_str actor_text($Actor self) {
    return $FORMAT("<$Actor %ld %s at %p>", self->$globkey, self->$class->$GCINFO, self);
}

static B_NoneType resume_actor($Actor self) {
    (void)self;
    return B_None;
}

// Its address tells generated code that an actor needs no finalizer.
B_NoneType $ActorD___cleanup__($Actor self) {
    (void)self;
    return B_None;
}

struct $ActorG_class $ActorG_methods = {
    .$GCINFO = "Actor",
    .$class_id = UNASSIGNED,
    .__serialize__ = (void *)acton_serialize_header,
    .__deserialize__ = (void *)acton_deserialize_header,
    .__bool__ = (void *)is_true,
    .__str__ = actor_text,
    .__repr__ = actor_text,
    .__resume__ = resume_actor,
    .__cleanup__ = $ActorD___cleanup__,
};

// ---- Msg, whose table the builtins fill with these ----

B_NoneType B_MsgD___init__(B_Msg self) {
    (void)self;
    return B_None;
}

bool B_MsgD___bool__(B_Msg self) {
    return is_true(self);
}

B_str B_MsgD___str__(B_Msg self) {
    return $FORMAT("<B_Msg object at %p>", self);
}

B_str B_MsgD___repr__(B_Msg self) {
    return B_MsgD___str__(self);
}

// ---- The root's first continuation ----

static $R call_root_init($Cont self, $WORD done) {
    struct acton_pair_cont *cont = (struct acton_pair_cont *)self;
    $Actor root = cont->first;
    $R (*init)($Actor, $Cont, B_Env) = (void *)root->$class->__init__;
    return init(root, done, cont->second);
}

static struct $ContG_class root_init_class;
ACTON_FIELD_SERIALIZERS(root_init, root_init_class, struct acton_pair_cont, "oo")
static struct $ContG_class root_init_class =
    ACTON_CONT_CLASS("$InitRoot", root_init, call_root_init);

$Cont acton_root_init($Actor root, B_Env env) {
    return acton_new_pair_cont(&root_init_class, root, env);
}

void acton_register_classes(void) {
    acton_register_shared_classes(&$ActorG_methods);
    // Stock Acton takes three more ids. The program's classes get those that follow, and they show
    // in serialized data, so the last is taken here too, though its class is not needed.
    $register(&root_init_class);
    $register(&B_EnvG_methods);
    $register(&root_init_class);
}
