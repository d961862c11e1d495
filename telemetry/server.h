// Serves a request-and-reply protocol on a listening socket, within fixed limits.
#pragma once

#include <stdbool.h>

#include "telemetry/arena.h"

#define SERVER_CLIENTS 32         // One more replaces the client that has been quiet longest.
#define SERVER_REQUEST_BYTES 8192 // The longest request.
#define SERVER_PATIENCE_SECONDS 5 // To finish a request once begun, and again to take the reply.

struct server_answer {
    size_t consumed; // The length of the request; 0 if it is not complete yet.
    struct bytes reply;
    bool hang_up; // After the reply.
};

// Answers the first request in `input`. With SERVER_REQUEST_BYTES of input it may not ask for more.
typedef struct server_answer server_protocol(struct arena *arena, struct bytes input);

// Takes over the socket, and serves it on a thread of its own until the program ends.
void telemetry_serve(const char *flag, int listener, server_protocol *protocol);
