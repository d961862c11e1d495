// An HTTP/1.1 client that follows no redirect and reads no more than its limit.
#include "telemetry/http_client.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "acton_rts_config.h"
#include "telemetry/http_message.h"

static struct http_response failure(const char *error, bool unreachable) {
    return (struct http_response){.error = error, .unreachable = unreachable};
}

// After a failed call to the socket or to TLS.
static struct http_response transport_failure(const char *error) {
    return failure(error ? error : strerror(errno), errno != EPROTO);
}

void telemetry_http_disconnect(struct http_client *client) {
    if (client->connected)
        close(client->socket.descriptor);
    client->connected = false;
}

static struct bytes serialize(const struct http_client *client, struct arena *arena,
                              const char *method, struct bytes body) {
    const struct url *url = &client->url;
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    fprintf(out, "%s %s%s HTTP/1.1\r\nHost: %s\r\n", method, *url->path ? url->path : "/",
            url->query, url->authority);
    fprintf(out, "User-Agent: acton-rts-c/%s\r\n%sContent-Length: %zu\r\n\r\n", RTS_CFG_VERSION,
            client->headers, body.size);
    fwrite(body.data, 1, body.size, out);
    return telemetry_writer_close(&writer, arena);
}

static bool send_all(struct http_client *client, struct bytes rest, const char **error) {
    while (rest.size > 0) {
        ssize_t size = client->tls ? telemetry_tls_write(client->tls, rest.data, rest.size, error)
                                   : telemetry_socket_write(&client->socket, rest.data, rest.size);
        if (size < 0)
            return false;
        rest = (struct bytes){rest.data + size, rest.size - size};
    }
    return true;
}

static struct http_response receive(struct http_client *client, struct arena *arena) {
    struct http_message message;
    telemetry_http_begin(&message, HTTP_RESPONSE, "Retry-After");
    char *start = TELEMETRY_NEW(arena, char, client->response_limit);
    char *end = start;
    for (enum http_progress progress = HTTP_PARTIAL; progress != HTTP_COMPLETE;) {
        size_t room = client->response_limit - (size_t)(end - start);
        if (room == 0)
            return failure("the response is too long", false);
        const char *error = NULL;
        ssize_t size = client->tls ? telemetry_tls_read(client->tls, end, room, &error)
                                   : telemetry_socket_read(&client->socket, end, room);
        if (size < 0)
            return transport_failure(error);
        progress = telemetry_http_parse(&message, (struct bytes){end, (size_t)size});
        if (progress == HTTP_MALFORMED)
            return size == 0 ? failure("the connection closed without a whole response", true)
                             : failure("the response is not HTTP", false);
        end += size;
    }
    if (!message.keep_alive || message.end != end)
        telemetry_http_disconnect(client);
    if (message.parser.status_code == 0)
        return failure("the response has no status", false);
    return (struct http_response){
        .status = message.parser.status_code,
        .body = message.body,
        .retry_after = telemetry_copy(arena, message.header.data, message.header.size)};
}

static struct http_response exchange(struct http_client *client, struct arena *arena,
                                     struct bytes request) {
    const char *error = NULL;
    if (!client->connected) {
        if (telemetry_connect(&client->socket, client->url.address, &error) < 0)
            return failure(error, true);
        client->connected = true;
        error = NULL;
        if (client->tls && telemetry_tls_handshake(client->tls, &client->socket, &error) < 0)
            return transport_failure(error);
    }
    return send_all(client, request, &error) ? receive(client, arena) : transport_failure(error);
}

// While idle, a connection is readable only if the server has closed it or broken the protocol.
static bool is_stale(const struct http_client *client) {
    return poll(&(struct pollfd){.fd = client->socket.descriptor, .events = POLLIN}, 1, 0) != 0;
}

struct http_response telemetry_http_request(struct http_client *client, struct arena *arena,
                                            const char *method, struct bytes body,
                                            uint64_t deadline_ns) {
    if (client->connected && is_stale(client))
        telemetry_http_disconnect(client);
    client->socket.deadline_ns = deadline_ns;
    struct http_response response = exchange(client, arena, serialize(client, arena, method, body));
    if (response.status == 0)
        telemetry_http_disconnect(client);
    return response;
}
