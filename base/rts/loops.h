// The event loops, as every Acton version's io.h offers them.
#pragma once

#include <uv.h>

#include "common.h"

extern uv_loop_t *aux_uv_loop; // Worker 0's.
uv_loop_t *get_uv_loop(void);  // The calling worker's.

// A uv_alloc_cb that hands out collected memory, which the read callback may keep.
void alloc_buffer(uv_handle_t *handle, size_t size, uv_buf_t *buffer);

// Takes a handle that was never started off its loop's list, and leaves its descriptor open.
// libuv has no call for that. On the loop's worker.
static inline void acton_abandon_handle(uv_handle_t *handle) {
    struct uv__queue *link = &handle->handle_queue;
    link->prev->next = link->next;
    link->next->prev = link->prev;
    link->next = link->prev = link;
}

#ifdef ACTON_RTS_BASE
// The read callbacks of Acton's own modules all copy what they get.
#include "acton_rts.h"
#define alloc_buffer rts_lend_read_buffer
#endif
