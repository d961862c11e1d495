// The continuation classes that the runtime defines, and the serializers of its classes.
#include "rts/language.h"
#include "rts/layer.h"

// ---- Serialization ----

void acton_serialize_fields(void *self, const char *fields, $Serial$state state) {
    for ($WORD *word = ($WORD *)self + 1; *fields; word++, fields++) {
        if (*fields == 'o')
            $step_serialize(*word, state);
        else
            $val_serialize(INT_ID, word, state);
    }
}

void *acton_deserialize_fields(void *class, size_t bytes, const char *fields, $Serial$state state) {
    $WORD *self = gc_alloc(bytes);
    self[0] = class;
    ACTON_REMEMBER_OBJECT(self, state);
    for ($WORD *word = self + 1; *fields; word++, fields++)
        *word = *fields == 'o' ? $step_deserialize(state) : $val_deserialize(state);
    return self;
}

// Every one of these classes leads to an actor, which only the database can refer to.
static void require_database($Serial$state state, const char *verb) {
    if (!state || !state->globmap)
        RAISE(B_ValueError, $FORMAT("%s: cannot %s actors", verb, verb));
}

void acton_serialize_header(void *self, $Serial$state state) {
    (void)self;
    require_database(state, "serialize");
}

void *acton_deserialize_header(void *self, $Serial$state state) {
    require_database(state, "deserialize");
    return self;
}

// The builtins fill the class table of Msg with these two.

void B_MsgD___serialize__(B_Msg self, $Serial$state state) {
    acton_serialize_header(self, state);
}

B_Msg B_MsgD___deserialize__(B_Msg self, $Serial$state state) {
    return acton_deserialize_header(self, state);
}

// ---- Continuations ----

$Cont acton_new_pair_cont(struct $ContG_class *class, void *first, void *second) {
    struct acton_pair_cont *cont = gc_alloc_exact(sizeof *cont);
    *cont = (struct acton_pair_cont){class, first, second};
    return ($Cont)cont;
}

static $R call_done($Cont self, $WORD value) {
    (void)self;
    return $R_DONE(value);
}

// These can be chained to any length, so the call must not use the stack.
static $R call_constant($Cont self, $WORD ignored) {
    (void)ignored;
    struct acton_pair_cont *cont = (struct acton_pair_cont *)self;
    $Cont next = cont->second;
    __attribute__((musttail)) return next->$class->__call__(next, cont->first);
}

static struct $ContG_class done_class, constant_class, catcher_class;
ACTON_FIELD_SERIALIZERS(done, done_class, struct $Cont, "")
ACTON_FIELD_SERIALIZERS(constant, constant_class, struct acton_pair_cont, "oo")
ACTON_FIELD_SERIALIZERS(catcher, catcher_class, struct rts_catcher, "ooo")

static struct $ContG_class done_class = ACTON_CONT_CLASS("$Done", done, call_done);
static struct $ContG_class constant_class = ACTON_CONT_CLASS("$ConstCont", constant, call_constant);
static struct $ContG_class catcher_class = ACTON_CONT_CLASS("Catcher", catcher, NULL);

static struct $Cont done = {&done_class};

$Cont $CONSTCONT($WORD value, $Cont next) {
    return acton_new_pair_cont(&constant_class, value, next);
}

void acton_register_shared_classes(void *actor_class) {
    $register_force(MSG_ID, &B_MsgG_methods);
    $register_force(ACTOR_ID, actor_class);
    $register_force(CATCHER_ID, &catcher_class);
    $register_force(CONT_ID, &$ContG_methods);
    $register_force(DONE_ID, &done_class);
    $register_force(CONSTCONT_ID, &constant_class);
    $register_force(PROC_ID, &$procG_methods);
    $register_force(ACTION_ID, &$actionG_methods);
    $register_force(MUT_ID, &$mutG_methods);
    $register_force(PURE_ID, &$pureG_methods);
    $register(&done_class); // Again, as stock Acton does.

    rts_language.message_class = (const struct rts_class *)&B_MsgG_methods;
    rts_language.catcher_class = (const struct rts_class *)&catcher_class;
    rts_language.done = (struct rts_cont *)&done;
    rts_language.caught = B_False;
}
