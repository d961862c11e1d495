// Pieces of I/O that check their own results. Only libuv refers to their collected state.
#include "test/faults/jobs.h"

#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "acton_rts.h"

#define LONGEST_ECHO_BYTES 100000

struct child {
    uv_process_t process;
    int status;
    void (*ended)(void);
};

static void on_child_exit(uv_process_t *process, int64_t status, int signal) {
    struct child *child = (struct child *)process;
    EXPECT(status == child->status && signal == 0);
    uv_close((uv_handle_t *)process, NULL);
    child->ended();
}

void job_run_child(uint32_t number, void (*ended)(void)) {
    struct child *child = gc_alloc(sizeof *child);
    *child = (struct child){.status = (int)(number % 100), .ended = ended};
    char script[sizeof "exit -2147483648"];
    snprintf(script, sizeof script, "exit %d", child->status);
    uv_process_options_t options = {
        .exit_cb = on_child_exit, .file = "/bin/sh", .args = (char *[]){"sh", "-c", script, NULL}};
    EXPECT(uv_spawn(rts_loop(), &child->process, &options) == 0);
}

static void write_copy(uv_stream_t *stream, const char *bytes, size_t length) {
    uv_write_t *request = gc_alloc(sizeof *request);
    uv_buf_t copy = uv_buf_init(memcpy(gc_alloc_atomic(length), bytes, length), (unsigned)length);
    request->data = copy.base;
    EXPECT(uv_write(request, stream, &copy, 1, NULL) == 0);
}

static void on_request(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    EXPECT(length >= 0 || length == UV_EOF);
    if (length == UV_EOF)
        uv_close((uv_handle_t *)stream, NULL);
    else if (length > 0)
        write_copy(stream, buffer->base, (size_t)length);
}

static void on_caller(uv_stream_t *listener, int status) {
    uv_tcp_t *connection = gc_alloc(sizeof *connection);
    EXPECT(status == 0 && uv_tcp_init(listener->loop, connection) == 0);
    EXPECT(uv_accept(listener, (uv_stream_t *)connection) == 0);
    EXPECT(uv_read_start((uv_stream_t *)connection, rts_lend_read_buffer, on_request) == 0);
}

static struct sockaddr_in loopback(int port) {
    struct sockaddr_in address;
    EXPECT(uv_ip4_addr("127.0.0.1", port, &address) == 0);
    return address;
}

void job_serve_echoes(int port) {
    uv_tcp_t *listener = gc_alloc(sizeof *listener);
    struct sockaddr_in address = loopback(port);
    EXPECT(uv_tcp_init(rts_loop(), listener) == 0);
    EXPECT(uv_tcp_bind(listener, (struct sockaddr *)&address, 0) == 0);
    EXPECT(uv_listen((uv_stream_t *)listener, SOMAXCONN, on_caller) == 0);
}

struct echo {
    uv_tcp_t socket;
    uv_connect_t connect;
    char *sent, *received;
    size_t length, received_length;
    void (*ended)(void);
};

static void lend_the_rest(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct echo *echo = (struct echo *)socket;
    *buffer = uv_buf_init(echo->received + echo->received_length,
                          (unsigned)(echo->length - echo->received_length));
}

static void on_reply(uv_stream_t *socket, ssize_t length, const uv_buf_t *buffer) {
    (void)buffer;
    struct echo *echo = (struct echo *)socket;
    EXPECT(length >= 0);
    if ((echo->received_length += (size_t)length) < echo->length)
        return;
    EXPECT(memcmp(echo->sent, echo->received, echo->length) == 0);
    uv_close((uv_handle_t *)socket, NULL);
    echo->ended();
}

static void on_connect(uv_connect_t *request, int status) {
    struct echo *echo = (struct echo *)request->handle;
    EXPECT(status == 0 && uv_read_start(request->handle, lend_the_rest, on_reply) == 0);
    write_copy(request->handle, echo->sent, echo->length);
}

void job_echo(int port, uint32_t number, void (*ended)(void)) {
    struct echo *echo = gc_alloc(sizeof *echo);
    size_t length = number % LONGEST_ECHO_BYTES + 1;
    // The kernel writes to scanned memory, since that is where writes are tracked.
    *echo = (struct echo){.sent = gc_alloc_atomic(length),
                          .received = gc_alloc(length),
                          .length = length,
                          .ended = ended};
    for (size_t i = 0; i < length; i++)
        echo->sent[i] = (char)((number + i) % 251);
    struct sockaddr_in address = loopback(port);
    EXPECT(uv_tcp_init(rts_loop(), &echo->socket) == 0);
    EXPECT(!uv_tcp_connect(&echo->connect, &echo->socket, (struct sockaddr *)&address, on_connect));
}

struct lookup {
    uv_getaddrinfo_t address;
    uv_fs_t path;
    char *port; // Collected, and reachable from here alone.
    void (*ended)(void);
};

static void on_path(uv_fs_t *request) {
    struct lookup *lookup = request->data;
    EXPECT(request->result == 0 && strcmp(request->ptr, "/dev/null") == 0);
    uv_fs_req_cleanup(request);
    lookup->ended();
    GC_free(lookup);
}

static void on_address(uv_getaddrinfo_t *request, int status, struct addrinfo *found) {
    struct lookup *lookup = (struct lookup *)request;
    EXPECT(status == 0);
    EXPECT(ntohs(((struct sockaddr_in *)found->ai_addr)->sin_port) ==
           strtol(lookup->port, NULL, 10));
    uv_freeaddrinfo(found);
    lookup->path.data = lookup;
    // The pool's thread allocates the result in the collected heap.
    EXPECT(uv_fs_realpath(request->loop, &lookup->path, "/dev/../dev/null", on_path) == 0);
}

void job_use_pool(uint32_t number, void (*ended)(void)) {
    // The pool's threads keep nothing alive.
    struct lookup *lookup = GC_malloc_uncollectable(sizeof *lookup);
    *lookup = (struct lookup){.port = gc_alloc_atomic(sizeof "65535"), .ended = ended};
    snprintf(lookup->port, sizeof "65535", "%u", number % UINT16_MAX + 1);
    struct addrinfo hints = {.ai_family = AF_INET, .ai_flags = AI_NUMERICHOST};
    EXPECT(uv_getaddrinfo(rts_loop(), &lookup->address, on_address, "127.0.0.1", lookup->port,
                          &hints) == 0);
}
