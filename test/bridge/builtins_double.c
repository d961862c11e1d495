// The double's values, in the real collected heap.
#include "test/bridge/builtins_double.h"

#include <string.h>

struct $SuperG_class B_tupleG_methods = {"tuple"};
B_list G_methods;

static void *copy_of(const void *data, size_t size) {
    return memcpy(gc_alloc(size + 1), data, size);
}

#define NEW_SCALAR(type_name, ...)                                                                 \
    static struct $SuperG_class type = {type_name};                                                \
    return copy_of(&(struct scalar){&type, __VA_ARGS__}, sizeof(struct scalar))

B_str to$str(char *text) {
    NEW_SCALAR("str", .text = copy_of(text, strlen(text)));
}

B_bytes to$bytesD_len(char *data, int length) {
    NEW_SCALAR("bytes", .whole = length, .text = copy_of(data, length));
}

struct scalar *toB_bool(bool value) {
    NEW_SCALAR("bool", .whole = value);
}

struct scalar *toB_int(int64_t value) {
    NEW_SCALAR("int", .whole = value);
}

struct scalar *toB_u64(uint64_t value) {
    NEW_SCALAR("u64", .whole = value);
}

struct scalar *toB_float(double value) {
    NEW_SCALAR("float", .real = value);
}

B_list B_listD_new(int capacity) {
    static struct $SuperG_class type = {"list"};
    struct B_list list = {&type, gc_alloc(capacity * sizeof($WORD)), 0};
    return copy_of(&list, sizeof list);
}

void B_dictD_setitem(B_dict dict, B_Hashable witness, $WORD key, $WORD value) {
    (void)witness;
    dict->data[dict->length++] = $NEWTUPLE(2, key, value);
}

B_tuple double_tuple(int size, const $WORD *components) {
    struct B_tuple tuple = {&B_tupleG_methods, size, copy_of(components, size * sizeof($WORD))};
    return copy_of(&tuple, sizeof tuple);
}
