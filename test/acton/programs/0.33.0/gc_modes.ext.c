// The C side of gc_modes.act.

void projectQ_gc_modesQ___ext_init__(void) {}

B_NoneType projectQ_gc_modesQ_store_from_c(B_list strings, int64_t index, bool with_barrier) {
    B_str text = $FORMAT("stored %d", (int)index);
    if (with_barrier)
        ACTON_STORE_ELEM(strings->data, index, text);
    else
        strings->data[index] = text;
    return B_None;
}
