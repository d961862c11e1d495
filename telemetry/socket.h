// Stream sockets for threads that libuv cannot serve. All are non-blocking and closed on exec.
// Failure is -1 with errno, or with `*error` where there is such an argument.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "telemetry/url.h"

// Each platform has its own two.
int telemetry_socket_open(int family);
int telemetry_socket_accept(int listener);

int telemetry_listen_tcp(struct address address, const char **error);

// Replaces a socket or an empty file at `path`, and nothing else.
int telemetry_listen_unix(const char *path, const char **error);

// A socket whose calls wait, and fail with ETIMEDOUT at the deadline.
struct timed_socket {
    int descriptor;
    uint64_t deadline_ns;
};

// Sets the descriptor. The deadline does not bound the resolver.
int telemetry_connect(struct timed_socket *socket, struct address address, const char **error);

ssize_t telemetry_socket_read(const struct timed_socket *socket, void *data, size_t size);
ssize_t telemetry_socket_write(const struct timed_socket *socket, const void *data, size_t size);
