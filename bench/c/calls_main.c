// Eight clients each make CALLS synchronous calls to a server of their own.
// The C version of bench/acton/calls.act.
#include "bench/argument.h"
#include "bench/c/tally.h"

#define CLIENTS 8

struct server {
    struct rts_actor actor;
    long total;
};

struct request {
    struct rts_cont cont;
    struct server *server;
    long amount;
    long total; // The answer.
};

struct client_loop {
    struct rts_cont cont;
    struct server *server;
    struct tally *checksum;
    long made;
    long calls;
};

static const struct rts_class server_class = {.name = "Server"};
static const struct rts_class client_class = {.name = "Client"};

RTS_STEP(add) {
    struct request *request = closure;
    request->server->total += request->amount;
    request->total = request->server->total;
    return rts_done(request);
}

RTS_STEP(call_again) {
    struct client_loop *loop = closure;
    if (loop->made == loop->calls) {
        const struct request *answered = argument;
        tally_send(loop->checksum, answered->total);
        return rts_done(NULL);
    }
    void *request = RTS_CONT(add, struct request, .server = loop->server, .amount = loop->made++);
    return rts_await(loop, rts_send(loop->server, request));
}

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    long calls = bench_argument(argc, argv, 1, 1000000000, "CALLS");
    struct tally *checksum = tally_new(CLIENTS, NULL);
    for (int i = 0; i < CLIENTS; i++) {
        struct server *server = rts_actor_new(&server_class, sizeof *server);
        rts_send(rts_actor_new(&client_class, sizeof(struct rts_actor)),
                 RTS_CONT(call_again, struct client_loop, .server = server, .checksum = checksum,
                          .calls = calls));
    }
    return rts_run();
}
