// The event loops, and the helpers of Acton's I/O modules.
#pragma once

#include "loops.h"

// Closes a handle in the collected heap, and keeps it alive until libuv is done with it. From then
// on its `data` is the runtime's.
void io_close(uv_handle_t *handle);

// As io_close(), with a TCP reset unless a shutdown is in progress.
void io_close_reset(uv_tcp_t *handle);

// The most bytes that go to libuv in one buffer, whose length is an unsigned int.
#define IO_MAX_BUF_LEN ((size_t)1 << 30)

// How many buffers io_bufs() makes of `length` bytes; at least one.
unsigned io_nbufs(size_t length);

// Splits `data` into `buffers`, and returns how many.
unsigned io_bufs(uv_buf_t *buffers, char *data, size_t length);

// What a pending request keeps alive.
struct io_request_data {
    void *owner;
    void *handle;
    void *value;
};

// A zeroed libuv request of `size` bytes whose `data` is a struct io_request_data, or NULL.
void *io_request_alloc(size_t size, void *owner, void *handle, void *value);
void io_request_free(void *request);

// Writes `data`, and returns 0 or a libuv error. What the stream does not take at once is queued in
// requests from io_request_alloc(); `on_written` is called only for those, and has to free them.
int io_stream_write(uv_stream_t *stream, char *data, size_t length, void *owner,
                    uv_write_cb on_written);

// The installer's edits of net.ext.c spread accepted connections over the workers with these two.

// On the listener's worker: chooses the worker for a connection that has just been accepted.
int acton_release_connection(uv_tcp_t *connection);

// Returns a continuation that adds `connection` to its worker's loop and goes on with `next`. The
// caller has pinned its actor to that worker.
struct $Cont;
struct $Cont *acton_adopt_connection(uv_tcp_t *connection, struct $Cont *next);
