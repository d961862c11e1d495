// Builds Acton 0.29.1's values for the C code that all versions share. Acton's builtins must be
// declared before this file.
#pragma once

#define CAPABILITY_TYPE B_SysCap

static inline B_str new_str(const char *text) {
    return to$str((char *)text);
}

static inline B_bytes new_bytes(const void *data, size_t size) {
    return to$bytesD_len((char *)data, (int)size);
}

// Each component is None until set_component().
static inline B_tuple new_tuple(unsigned size) {
    B_tuple tuple = acton_malloc(sizeof(struct B_tuple));
    tuple->$class = &B_tupleG_methods;
    tuple->size = (int)size;
    tuple->components = acton_malloc(size * sizeof($WORD));
    return tuple;
}

static inline void set_component(B_tuple tuple, int index, $WORD value) {
    tuple->components[index] = value;
}

// An empty list, for at most `capacity` calls of append_element().
static inline B_list new_list(size_t capacity) {
    return B_listD_new((int)capacity);
}

static inline void append_element(B_list list, $WORD value) {
    list->data[list->length++] = value;
}

static inline void set_str_item(B_dict dict, const char *key, $WORD value) {
    B_dictD_setitem(dict, (B_Hashable)B_HashableD_strG_witness, new_str(key), value);
}
