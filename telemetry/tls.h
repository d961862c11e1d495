// The client's side of TLS, by mbedTLS. The server's certificate is always checked.
#pragma once

#include "telemetry/socket.h"

// Paths of PEM files, each of which may be NULL.
struct tls_files {
    const char *authorities; // In place of the system's.
    const char *certificate; // With the key, for a server that checks its clients.
    const char *key;
};

// Lasts as long as the arena. Ends the program if a file cannot be used.
struct tls *telemetry_tls_new(struct arena *arena, const char *host, struct tls_files files);

// Starts a new session on a connected socket, which must outlive it. These three return -1 on
// failure and set `*error`. They set errno to EPROTO if TLS failed, not the socket.
int telemetry_tls_handshake(struct tls *tls, struct timed_socket *socket, const char **error);
ssize_t telemetry_tls_read(struct tls *tls, void *data, size_t size, const char **error);
ssize_t telemetry_tls_write(struct tls *tls, const void *data, size_t size, const char **error);
