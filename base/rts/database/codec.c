// The builtins serialize to rows, each with a class id and some words. The ids of all but their own
// classes depend on what a program imports, and on this runtime's modules, so a code made from the
// class's name is stored instead.
#include "codec.h"

#include "gc/barrier.h"
#include "message.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "version.h"

#define CHANGED_HINT "Resume with a build of the same source, or start afresh on an empty cluster."

// Written by db_codec_init().
static int64_t *codes;   // By class id.
static B_dict class_ids; // By code.

static db_resolver *resolver; // Decoding is over before the workers start.

static B_int find_class_id(int64_t code) {
    return db_get_dict_value(class_ids, code);
}

// FNV-1a.
static uint32_t hash_name(const char *name) {
    uint32_t hash = 2166136261U;
    for (; name && *name; name++)
        hash = (hash ^ (uint8_t)*name) * 16777619U;
    return hash;
}

void db_codec_init(void) {
    codes = db_must_have(calloc((size_t)G_methods->length, sizeof *codes));
    class_ids = db_create_dict();
    for (int id = 0; id < G_methods->length; id++) {
        codes[id] = id;
        if (id >= PREASSIGNED)
            codes[id] = PREASSIGNED +
                        (int64_t)hash_name(((const struct rts_class *)$GET_METHODS(id))->name);
        while (find_class_id(codes[id]))
            codes[id]++;
        db_set_dict_value(class_ids, codes[id], toB_int(id));
    }
}

static bool is_actor_class($SerializableG_class class) {
    for ($SuperG_class ancestor = class->$superclass; ancestor; ancestor = ancestor->$superclass)
        if (ancestor == (void *)$GET_METHODS(ACTOR_ID))
            return true;
    return false;
}

// 0 for an object that is stored in place.
static $WORD id_of($WORD object) {
    $SerializableG_class class = (($Serializable)object)->$class;
    int64_t id = 0;
    if (class == (void *)&B_MsgG_methods)
        id = db_is_stored_inline(object) ? 0 : db_message_id(object);
    else if (is_actor_class(class))
        id = ((struct rts_actor *)object)->id;
    return ($WORD)id;
}

// A row with a negative class refers to an earlier row or, with a negative word, to an id.
static int64_t reference_in($ROW row) {
    bool refers = row->class_id < 0 && row->blob_size == 1 && (int64_t)row->blob[0] < 0;
    return refers ? (int64_t)row->blob[0] : 0;
}

struct serialization {
    struct $Serial$state state;
    void *const *values;
    int value_count;
    ACTON_ACTOR actor; // Its state follows the values. NULL unless the record is a DB_ACTOR.
};

static void serialize_values(void *context) {
    struct serialization *serialization = context;
    for (int i = 0; i < serialization->value_count; i++)
        $step_serialize(serialization->values[i], &serialization->state);
    if (serialization->actor)
        serialization->actor->$class->__serialize__(serialization->actor, &serialization->state);
}

static $ROW serialize(struct db_record record, void *const values[], int count) {
    B_dict row_numbers = $NEW(B_dict, (B_Hashable)B_HashableD_WORDG_witness, NULL, NULL);
    struct serialization serialization = {.state = {.done = row_numbers, .globmap = id_of},
                                          .values = values,
                                          .value_count = count,
                                          .actor = record.kind == DB_ACTOR ? values[0] : NULL};
    const char *error = db_call_catching_exception(serialize_values, &serialization);
    if (error) {
        struct rts_actor *owner = serialization.actor ? (void *)serialization.actor : rts_self();
        rts_fatal("The database has the state from before this step.",
                  "Actor %s holds, sends or returns a value that cannot be stored: %s",
                  owner ? rts_spell_class(owner->type->name).text : "Env", error);
    }
    return serialization.state.fst;
}

void db_encode(struct db_buffer *output, struct db_record record, void *const values[], int count) {
    struct db_buffer references = {0}, rows = {0};
    for ($ROW row = serialize(record, values, count); row; row = row->next) {
        if (reference_in(row))
            db_put_number(&references, reference_in(row));
        db_put_number(&rows, row->class_id < 0 ? -codes[-row->class_id] : codes[row->class_id]);
        db_put_number(&rows, row->blob_size);
        for (int i = 0; i < row->blob_size; i++)
            db_put_number(&rows, (int64_t)row->blob[i]);
    }
    record.references = db_view_of(&references);
    record.values = db_view_of(&rows);
    db_put_record(output, record);
    free(references.data);
    free(rows.data);
}

static _Noreturn void fail_changed(const char *how) {
    rts_fatal(CHANGED_HINT,
              "The state in the database does not fit this build: %s. It was left as it is.", how);
}

static $ROW take_row(struct db_view *input) {
    int64_t code = db_take_number(input), words = db_take_number(input);
    if (words < 0 || (uint64_t)words > input->size)
        db_fail_damaged();
    B_int id = find_class_id(code < 0 ? -code : code);
    if (!id)
        fail_changed("it has a class that the program lacks");
    $ROW row = acton_malloc(sizeof *row + ((size_t)words + 1) * sizeof($WORD));
    row->class_id = (int)(code < 0 ? -id->val : id->val);
    row->blob_size = (int)words;
    for (int i = 0; i < words; i++)
        row->blob[i] = ($WORD)db_take_number(input);
    return row;
}

static $WORD object_with_id($WORD id) {
    return resolver((int64_t)id, NULL);
}

void db_decode(struct db_record record, void *values[], int count, db_resolver *resolve) {
    resolver = resolve;
    struct $Serial$state state = {.done = db_create_dict(), .globmap = object_with_id};
    $ROW *last = &state.row;
    long rows = 0;
    for (; record.values.size; last = &(*last)->next, rows++) {
        $ROW row = take_row(&record.values);
        GC_STORE(*last, row);
        if (reference_in(row))
            resolve(reference_in(row), $GET_METHODS(-row->class_id));
    }
    // A class that has gained fields reads on into None without end, and not into nothing.
    $ROW beyond = acton_malloc(sizeof *beyond + sizeof($WORD));
    beyond->next = beyond;
    GC_STORE(*last, beyond);

    for (int i = 0; i < count; i++)
        values[i] = $step_deserialize(&state);
    if (record.kind == DB_ACTOR)
        ((ACTON_ACTOR)values[0])->$class->__deserialize__(values[0], &state);
    if (state.row_no != rows)
        fail_changed("a class has other fields");
}
