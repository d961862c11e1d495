// What a worker offers to actors that do I/O.
#include <stdlib.h>

#include "rts/worker.h"

#define READ_BUFFER_BYTES 65536 // The largest UDP datagram fits.

// Talking to an actor on another worker costs a wake-up, so a small imbalance is left alone.
#define TOLERATED_IMBALANCE 2

struct uv_loop_s *rts_loop(void) {
    return rts_this_worker ? &rts_this_worker->loop : NULL;
}

void rts_lend_read_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)handle;
    (void)suggested;
    struct rts_worker *worker = rts_this_worker;
    if (!worker->read_buffer)
        worker->read_buffer = malloc(READ_BUFFER_BYTES);
    // libuv turns an empty buffer into UV_ENOBUFS.
    *buffer = uv_buf_init(worker->read_buffer, worker->read_buffer ? READ_BUFFER_BYTES : 0);
}

int rts_choose_io_worker(void) {
    // Only the first workers, one for each CPU, since those are the ones that stay awake.
    struct rts_worker *best = rts_workers.all[rts_workers.count ? 1 : 0];
    for (int id = 2; id <= rts_workers.cpus; id++)
        if (rts_peek(&rts_workers.all[id]->io_load) < rts_peek(&best->io_load))
            best = rts_workers.all[id];

    struct rts_worker *here = rts_this_worker;
    if (here && rts_worker_is_shared(here)) {
        bool balanced = here->id <= rts_workers.cpus &&
                        rts_peek(&here->io_load) <= rts_peek(&best->io_load) + TOLERATED_IMBALANCE;
        if (balanced || (best != here && rts_peek(&best->stalled)))
            best = here;
    }
    atomic_fetch_add_explicit(&best->io_load, 1, memory_order_relaxed);
    return best->id;
}
