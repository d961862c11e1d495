// The helpers of Acton's I/O modules.
#include "rts/io.h"

#include "acton_rts.h"
#include "gc/arithmetic.h"
#include "rts/layer.h"

// ---- Closing ----

// A loop links its closing handles through each other, and some are in memory that is not scanned.
static void add_root(uv_handle_t *handle) {
    uv_handle_t **root = GC_malloc_uncollectable(sizeof(uv_handle_t *));
    *root = handle;
    handle->data = root;
}

static void remove_root(uv_handle_t *handle) {
    GC_free(handle->data);
    handle->data = NULL;
}

void io_close(uv_handle_t *handle) {
    add_root(handle);
    uv_close(handle, remove_root);
}

void io_close_reset(uv_tcp_t *handle) {
    add_root((uv_handle_t *)handle);
    if (uv_tcp_close_reset(handle, remove_root) != 0)
        uv_close((uv_handle_t *)handle, remove_root);
}

// ---- Requests ----

unsigned io_nbufs(size_t length) {
    return (unsigned)gc_max(gc_divide_up(length, IO_MAX_BUF_LEN), 1);
}

static uv_buf_t get_first_buffer(char *data, size_t length) {
    return uv_buf_init(data, (unsigned)gc_min(length, IO_MAX_BUF_LEN));
}

unsigned io_bufs(uv_buf_t *buffers, char *data, size_t length) {
    unsigned count = io_nbufs(length);
    for (size_t i = 0; i < count; i++)
        buffers[i] = get_first_buffer(data + i * IO_MAX_BUF_LEN, length - i * IO_MAX_BUF_LEN);
    return count;
}

void *io_request_alloc(size_t size, void *owner, void *handle, void *value) {
    uv_req_t *request = calloc(1, size);
    if (!request)
        return NULL;
    struct io_request_data *roots = GC_malloc_uncollectable(sizeof *roots);
    *roots = (struct io_request_data){owner, handle, value};
    request->data = roots;
    return request;
}

void io_request_free(void *request) {
    if (request)
        GC_free(((uv_req_t *)request)->data);
    free(request);
}

int io_stream_write(uv_stream_t *stream, char *data, size_t length, void *owner,
                    uv_write_cb on_written) {
    // Most writes fit in the socket's buffer, and then need no request, no root and no callback.
    uv_buf_t buffer = get_first_buffer(data, length);
    int written = uv_try_write(stream, &buffer, 1);
    if (written < 0 && written != UV_EAGAIN)
        return written;

    for (size_t offset = written > 0 ? (size_t)written : 0; offset < length; offset += buffer.len) {
        uv_write_t *request = io_request_alloc(sizeof *request, owner, stream, data);
        if (!request)
            return UV_ENOMEM;
        buffer = get_first_buffer(data + offset, length - offset);
        int error = uv_write(request, stream, &buffer, 1, on_written);
        if (error) {
            io_request_free(request);
            return error;
        }
    }
    return 0;
}

// ---- Accepted connections ----

// A connection that is in no loop has NULL for its `loop`.
int acton_release_connection(uv_tcp_t *connection) {
    int worker_id = rts_choose_io_worker();
    if (worker_id != rts_worker_id()) {
        acton_abandon_handle((uv_handle_t *)connection);
        connection->loop = NULL;
    }
    return worker_id;
}

RTS_STEP(adopt_connection) {
    struct acton_pair_cont *pair = closure;
    uv_tcp_t *connection = pair->first;
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)connection, &descriptor);
    uv_tcp_init(rts_loop(), connection);
    // After a failure the handle has no socket, which its first read reports to the program.
    if (uv_tcp_open(connection, descriptor) != 0)
        close(descriptor);
    return rts_continue(pair->second, argument);
}

$Cont acton_adopt_connection(uv_tcp_t *connection, $Cont next) {
    if (connection->loop)
        return next;
    return acton_new_pair_cont((struct $ContG_class *)&adopt_connection, connection, next);
}
