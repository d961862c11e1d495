// Mends the serializers of Acton's builtins that crash on ordinary values, or garble them. An actor
// that awaits in a `for` loop holds a range, for one, and most start with an empty dict.
#include "rts/database/version.h"
#include "rts/layer.h"

// ---- Classes that are a few words ----

// The first seven read other fields than they write, or are not registered. A sized integer that is
// held twice would come back once.
#define PLAIN_CLASSES(X)                                                                           \
    X(B_IteratorD_map, "oo")                                                                       \
    X(B_IteratorD_filter, "oo")                                                                    \
    X($Cell, "o")                                                                                  \
    X($SEQ, "")                                                                                    \
    X($BRK, "")                                                                                    \
    X($CNT, "")                                                                                    \
    X($RET, "oo")                                                                                  \
    X(B_i8, "w")                                                                                   \
    X(B_i16, "w")                                                                                  \
    X(B_i32, "w")                                                                                  \
    X(B_u1, "w")                                                                                   \
    X(B_u8, "w")                                                                                   \
    X(B_u16, "w")                                                                                  \
    X(B_u32, "w")                                                                                  \
    X(B_u64, "w")

#define DEFINE_SERIALIZERS(type, fields)                                                           \
    ACTON_FIELD_SERIALIZERS(type, type##G_methods, struct type, fields)
PLAIN_CLASSES(DEFINE_SERIALIZERS)

// ---- Dicts, which may have no table yet, and sets; both keep marks where keys were removed ----

// As in builtin/dict.c. The entries follow the indices.
struct $table_struct {
    void *unused;
    long size, usable, used;
    int indices[];
};
struct dict_entry {
    uint64_t hash;
    $WORD key, value;
};
#define REMOVED_VALUE (($WORD)1)
#define REMOVED_HASH (-1)

// True if `object` was written before, and so is now only referred to.
static bool refer_back(void *object, int class_id, $Serial$state state) {
    B_Hashable by_address = (B_Hashable)B_HashableD_WORDG_witness;
    B_int row = B_dictD_get(state->done, by_address, object, NULL);
    if (row)
        $val_serialize(-class_id, &row->val, state);
    else
        B_dictD_setitem(state->done, by_address, object, toB_int(state->row_no));
    return row;
}

static void serialize_dict(B_dict dict, $Serial$state state) {
    if (refer_back(dict, DICT_ID, state))
        return;
    static const struct $table_struct no_table;
    const struct $table_struct *table = dict->table ? dict->table : &no_table;
    long counts[] = {dict->numelements, table->size, table->usable, table->used};
    $ROW row = $add_header(DICT_ID, 4 + (int)(table->size + 1) / 2, state);
    memcpy(row->blob, counts, sizeof counts);
    memcpy(row->blob + 4, table->indices, (size_t)table->size * sizeof(int));
    const struct dict_entry *entries = (const void *)(table->indices + table->size);
    for (const struct dict_entry *entry = entries; entry < entries + table->used; entry++) {
        bool removed = entry->value == REMOVED_VALUE;
        $step_serialize(toB_u64(entry->hash), state);
        $step_serialize(removed ? B_None : entry->key, state);
        if (removed)
            $add_header(ITEM_ID, 0, state);
        else
            $step_serialize(entry->value, state);
    }
}

static void *deserialize_removed(void *self, $Serial$state state) {
    (void)self;
    state->row = state->row->next;
    state->row_no++;
    return REMOVED_VALUE;
}

static struct $SerializableG_class removed_class = {.$GCINFO = "$Removed",
                                                    .__deserialize__ = (void *)deserialize_removed};

// The builtins define it, but their headers do not say so.
B_dict B_dictD___deserialize__(B_dict dict, $Serial$state state);

static B_dict deserialize_dict(B_dict dict, $Serial$state state) {
    dict = B_dictD___deserialize__(dict, state);
    if (dict->table && !dict->table->size)
        dict->table = NULL;
    return dict;
}

static void serialize_set(B_set set, $Serial$state state) {
    if (refer_back(set, SET_ID, state))
        return;
    long counts[] = {set->numelements, set->fill, set->mask, set->finger};
    memcpy($add_header(SET_ID, 4, state)->blob, counts, sizeof counts);
    for (const B_setentry *entry = set->table; entry <= set->table + set->mask; entry++) {
        $step_serialize(toB_int(entry->hash), state);
        $step_serialize(entry->hash == REMOVED_HASH ? B_None : entry->key, state);
    }
}

// ---- All together ----

static void ensure_registered(void *class) {
    if ((($SerializableG_class)class)->$class_id <= ITEM_ID)
        $register(class);
}

void db_patch_builtin_serializers(void) {
#define INSTALL(type, fields)                                                                      \
    type##G_methods.__serialize__ = (void *)serialize_##type;                                      \
    type##G_methods.__deserialize__ = (void *)deserialize_##type;                                  \
    ensure_registered(&type##G_methods);
    PLAIN_CLASSES(INSTALL)

    // A range writes no row of its own, which only classes with higher ids are given.
    ensure_registered(&B_rangeG_methods);
    ensure_registered(&B_IteratorD_bytesG_methods);
    ensure_registered(&B_IteratorD_bytearrayG_methods);
    $register_force(COMPLEX_ID, &B_complexG_methods);
    // Their state cannot be had, and this makes the serializer say so.
    B_hasherG_methods.$class_id = B_sliceG_methods.$class_id = UNASSIGNED;

    B_dictG_methods.__serialize__ = serialize_dict;
    B_dictG_methods.__deserialize__ = deserialize_dict;
    $register_force(ITEM_ID, &removed_class);
    B_setG_methods.__serialize__ = serialize_set;
    // These point to a class where an object belongs.
    B_SequenceD_bytearrayG_witness->W_EqD_AD_Indexed = (B_Eq)B_OrdD_intG_witness;
    B_SequenceD_listG_witness->W_EqD_AD_Indexed = (B_Eq)B_OrdD_intG_witness;
}
