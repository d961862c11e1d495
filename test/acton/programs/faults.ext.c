// The C side of faults.act.
#include "rts/io.h"

void projectQ_faultsQ___ext_init__(void) {}

static void raise_now(uv_timer_t *timer) {
    (void)timer;
    RAISE(B_ValueError, $FORMAT("from a callback"));
}

$R projectQ_faultsQ_raise_in_a_callback($Cont next) {
    static uv_timer_t timer;
    uv_timer_init(get_uv_loop(), &timer);
    uv_timer_start(&timer, raise_now, 0, 0);
    return $R_CONT(next, B_None);
}

B_NoneType projectQ_faultsQ_allocate(uint64_t size) {
    // Acton 0.33.0's allocator returns NULL for this size, and the report follows the store.
    volatile char *volatile memory = acton_malloc(size);
    *memory = 1;
    return B_None;
}
