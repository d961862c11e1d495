// The getters that Acton's generated acton_gc_config.h declares for C extensions.
#include "acton_rts_config.h"

unsigned acton_gc_get_page_hash_table_log2(void) {
    return RTS_CFG_GC_PAGE_HASH_TABLE_LOG2;
}

unsigned acton_gc_get_block_size(void) {
    return RTS_CFG_GC_BLOCK_SIZE;
}

int acton_gc_get_mark_range_stealing(void) {
    return RTS_CFG_GC_MARK_RANGE_STEALING;
}

int acton_gc_get_mark_bits(void) {
    return RTS_CFG_GC_USE_MARK_BITS;
}

unsigned long acton_gc_get_initial_mark_stack_size(void) {
    return RTS_CFG_GC_INITIAL_MARK_STACK_SIZE;
}

int acton_gc_get_end_padding(void) {
    return !RTS_CFG_GC_NO_END_PADDING;
}

unsigned acton_gc_get_thread_local_size_limit(void) {
    return RTS_CFG_GC_THREAD_LOCAL_SIZE_LIMIT;
}
