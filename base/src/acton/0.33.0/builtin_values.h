// Builds Acton 0.33.0's values for the C code that all versions share. Acton's builtins must be
// declared before this file.
#pragma once

#define CAPABILITY_TYPE B_EnvRTS

static inline B_str new_str(const char *text) {
    return actStrFromCStringCopy(text);
}

static inline B_bytes new_bytes(const void *data, size_t size) {
    return actBytesFromCStringLengthCopy(data, (int64_t)size);
}

// Each component is None until set_component().
static inline B_tuple new_tuple(unsigned size) {
    size_t bytes = sizeof(struct B_tuple) + size * sizeof($WORD);
    B_tuple tuple = acton_new(bytes, &B_tupleG_methods, GC_I_NORMAL);
    tuple->size = (int)size;
    return tuple;
}

// With the write barrier, because a collection may have marked `tuple` since its allocation.
static inline void set_component(B_tuple tuple, int index, $WORD value) {
    ACTON_STORE(tuple, tuple->components[index], value);
}

// An empty list, for at most `capacity` calls of append_element().
static inline B_list new_list(size_t capacity) {
    return B_listD_new((int64_t)capacity);
}

static inline void append_element(B_list list, $WORD value) {
    B_list_base_append((B_list_base)list, value);
}

static inline void set_str_item(B_dict dict, const char *key, $WORD value) {
    B_dictD_setitem(dict, new_str(key), value);
}
