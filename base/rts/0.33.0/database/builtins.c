// Replaces the serializers of Acton 0.33.0's builtins that crash on ordinary values or corrupt
// them, and serializes the futures that have no record.
#include "rts/database/version.h"

#include "rts/database/message.h"
#include "rts/future.h"

// ---- bytearray, whose serializer makes a copy for each reference ----

static void (*serialize_bytearray_contents)(B_bytearray, $Serial$state);
static B_bytearray (*deserialize_bytearray_contents)(B_bytearray, $Serial$state);

static void serialize_bytearray(B_bytearray array, $Serial$state state) {
    B_int first_row = B_dictD_get(state->done, array, NULL);
    if (first_row) {
        $val_serialize(-BYTEARRAY_ID, &first_row->val, state);
        return;
    }
    B_dictD_setitem(state->done, array, toB_int(state->row_no));
    serialize_bytearray_contents(array, state);
}

static B_bytearray deserialize_bytearray(B_bytearray array, $Serial$state state) {
    if (state->row->class_id < 0)
        return db_get_dict_value(state->done, (int64_t)$val_deserialize(state));
    int64_t row_number = state->row_no;
    array = deserialize_bytearray_contents(array, state);
    db_set_dict_value(state->done, row_number, array);
    return array;
}

// ---- The futures of $COMPLETED, which no commit ends ----

bool db_is_stored_inline(struct rts_message *future) {
    // A message gets its id in its last commit at the latest. The load of `future` acquires that
    // id, and pairs with the exchange in rts_future_end().
    return atomic_load(&future->future) == RTS_FUTURE_RESULT &&
           !atomic_load(&((struct db_message *)future)->id);
}

static void serialize_completed_future(B_Msg future, $Serial$state state) {
    B_MsgD___serialize__(future, state); // Raises ValueError unless the database is the caller.
    $step_serialize(((struct rts_message *)future)->value, state);
}

static B_Msg deserialize_completed_future(B_Msg future, $Serial$state state) {
    B_MsgD___deserialize__(future, state);
    return $COMPLETED($step_deserialize(state));
}

void db_patch_builtin_serializers(void) {
    // These four are not registered, so they have class id 0, which is None's.
    $register_force(COMPLEX_ID, &B_complexG_methods);
    $register(&$CellG_methods);
    // Their serializers lose state or crash. With this id, $step_serialize() raises ValueError.
    B_hasherG_methods.$class_id = B_sliceG_methods.$class_id = UNASSIGNED;

    serialize_bytearray_contents = B_bytearrayG_methods.__serialize__;
    deserialize_bytearray_contents = B_bytearrayG_methods.__deserialize__;
    B_bytearrayG_methods.__serialize__ = serialize_bytearray;
    B_bytearrayG_methods.__deserialize__ = deserialize_bytearray;

    B_MsgG_methods.__serialize__ = serialize_completed_future;
    B_MsgG_methods.__deserialize__ = deserialize_completed_future;
}
