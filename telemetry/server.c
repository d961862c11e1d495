// A poll() loop over one listener and its clients. A client has at most one reply outstanding and
// is not read meanwhile, so its memory is bounded however fast it asks or slowly it reads.
#include "telemetry/server.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "telemetry/deadline.h"
#include "telemetry/exporter.h"
#include "telemetry/socket.h"

#define PATIENCE_NS (SERVER_PATIENCE_SECONDS * GC_SECOND)
#define ACCEPT_RETRY_NS (100 * GC_MILLISECOND)

struct client {
    int descriptor;    // -1 for a free place, which poll() passes over.
    uint64_t since_ns; // When it connected, began its request, or was given or took its reply.
    bool pipelined;    // The input may hold a whole request that no event will announce.
    bool hang_up;
    struct bytes unsent;
    struct arena arena; // Holds the reply.
    size_t input_size;
    char input[SERVER_REQUEST_BYTES];
};

struct server {
    int listener;
    server_protocol *protocol;
    uint64_t accept_after_ns;
    struct client clients[SERVER_CLIENTS];
};

static struct arena lasting;

static void drop(struct client *client) {
    if (client->descriptor >= 0)
        close(client->descriptor);
    telemetry_arena_free(&client->arena);
    memset(client, 0, offsetof(struct client, input));
    client->descriptor = -1;
}

// An idle client may stay until its place is needed: scrapers keep theirs for minutes.
static uint64_t deadline_of(const struct client *client) {
    return client->input_size > 0 || client->unsent.size > 0 ? client->since_ns + PATIENCE_NS
                                                             : UINT64_MAX;
}

static void admit(struct server *server) {
    int descriptor = telemetry_socket_accept(server->listener);
    if (descriptor < 0) {
        // Out of descriptors, the listener would stay readable and the loop would spin.
        if (errno != EAGAIN && errno != ECONNABORTED)
            server->accept_after_ns = gc_now_ns() + ACCEPT_RETRY_NS;
        return;
    }
    struct client *quietest = server->clients; // A free place has been quiet since time 0.
    for (struct client *client = server->clients; client < server->clients + SERVER_CLIENTS;
         client++)
        if (client->since_ns < quietest->since_ns)
            quietest = client;
    drop(quietest);
    quietest->descriptor = descriptor;
    quietest->since_ns = gc_now_ns();
}

// These three return false if the client is to be dropped.

static bool receive(struct client *client) {
    ssize_t size = read(client->descriptor, client->input + client->input_size,
                        sizeof client->input - client->input_size);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    if (client->input_size == 0)
        client->since_ns = gc_now_ns();
    client->input_size += (size_t)size;
    return true;
}

static bool send_reply(struct client *client) {
    if (client->unsent.size > 0) {
        ssize_t size = write(client->descriptor, client->unsent.data, client->unsent.size);
        if (size < 0)
            return errno == EAGAIN;
        client->unsent = (struct bytes){client->unsent.data + size, client->unsent.size - size};
        if (client->unsent.size > 0)
            return true;
        client->since_ns = gc_now_ns();
    }
    telemetry_arena_free(&client->arena);
    return !client->hang_up;
}

// Handles one request at most, so that clients take turns.
static bool advance(const struct server *server, struct client *client) {
    if (client->unsent.size > 0)
        return send_reply(client);
    if (!client->pipelined && !receive(client))
        return false;
    struct server_answer answer =
        server->protocol(&client->arena, (struct bytes){client->input, client->input_size});
    client->input_size -= answer.consumed;
    memmove(client->input, client->input + answer.consumed, client->input_size);
    client->pipelined = answer.consumed > 0 && client->input_size > 0;
    client->unsent = answer.reply;
    client->hang_up = answer.hang_up;
    if (answer.consumed > 0)
        client->since_ns = gc_now_ns();
    return send_reply(client);
}

enum { STOP = SERVER_CLIENTS, LISTENER, WATCHED };

static void wait_for_events(const struct server *server, struct pollfd watched[WATCHED]) {
    bool accepting = gc_now_ns() >= server->accept_after_ns;
    uint64_t deadline_ns = accepting ? UINT64_MAX : server->accept_after_ns;
    watched[STOP] = (struct pollfd){telemetry_stop_descriptor(), POLLIN, 0};
    watched[LISTENER] = (struct pollfd){accepting ? server->listener : -1, POLLIN, 0};
    for (int i = 0; i < SERVER_CLIENTS; i++) {
        const struct client *client = &server->clients[i];
        bool writing = client->unsent.size > 0 || client->pipelined;
        watched[i] = (struct pollfd){client->descriptor, writing ? POLLOUT : POLLIN, 0};
        if (deadline_of(client) < deadline_ns)
            deadline_ns = deadline_of(client);
    }
    poll(watched, WATCHED, telemetry_poll_ms(deadline_ns));
}

static void serve(void *argument) {
    struct server *server = argument;
    struct pollfd watched[WATCHED];
    do {
        wait_for_events(server, watched);
        for (int i = 0; i < SERVER_CLIENTS; i++) {
            struct client *client = &server->clients[i];
            if ((watched[i].revents && !advance(server, client)) ||
                deadline_of(client) <= gc_now_ns())
                drop(client);
        }
        if (watched[LISTENER].revents)
            admit(server);
    } while (!watched[STOP].revents);
    for (int i = 0; i < SERVER_CLIENTS; i++)
        drop(&server->clients[i]);
    close(server->listener);
}

void telemetry_serve(const char *flag, int listener, server_protocol *protocol) {
    struct server *server = TELEMETRY_NEW(&lasting, struct server, 1);
    server->listener = listener;
    server->protocol = protocol;
    for (int i = 0; i < SERVER_CLIENTS; i++)
        server->clients[i].descriptor = -1;
    telemetry_exporter_start(flag, serve, server);
}
