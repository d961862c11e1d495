// A fleet of devices. Each is an actor that takes readings on a timer and hands them to a gateway,
// which sends them over loopback TCP to a receiver, which books them with the ledger. At the end a
// supervisor asks every device what it sent, and waits until the ledger has seen as much.
//
// Usage: fleet [DEVICES [SECONDS]] [--rts-* flags]
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "acton_rts.h"

#define GATEWAYS 8
#define PERIOD_SECONDS 0.05
#define HISTORY 16 // Readings that a device keeps.

#define NEW_ACTOR(kind) ((struct kind *)rts_actor_new(&kind##_class, sizeof(struct kind)))
#define PLAIN(step) RTS_CONT(step, struct rts_cont, 0)

struct reading {
    uint32_t device;
    uint32_t value;
};

struct totals {
    uint64_t readings;
    uint64_t sum;
};

static void check(int status, const char *what) {
    if (status < 0) {
        fprintf(stderr, "fleet: %s: %s\n", what, uv_strerror(status));
        exit(1);
    }
}

// A result outlives the step that returns it, so it goes on the heap.
static struct rts_result return_totals(struct totals totals) {
    return rts_done(memcpy(gc_alloc_atomic(sizeof totals), &totals, sizeof totals));
}

// ---- The ledger adds up what has arrived ----

static const struct rts_class ledger_class = {.name = "Ledger"};
static struct ledger {
    struct rts_actor header;
    struct totals totals;
} *ledger;

struct booking {
    struct rts_cont header;
    struct totals totals;
};

RTS_STEP(book) {
    struct booking *booking = closure;
    ledger->totals.readings += booking->totals.readings;
    ledger->totals.sum += booking->totals.sum;
    return rts_done(NULL);
}

RTS_STEP(tell_received) {
    return return_totals(ledger->totals);
}

// ---- The server's side is libuv callbacks, on the main thread's loop ----

// It and the handles below are reachable through their loop for as long as they are open.
struct receiver {
    uv_tcp_t socket;
    struct reading partial;
    size_t partial_bytes;
};

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
    struct receiver *receiver = (struct receiver *)stream;
    check((int)length, "read");
    struct booking *booking = RTS_CONT(book, struct booking, .totals = {0});
    for (ssize_t i = 0; i < length; i++) {
        ((char *)&receiver->partial)[receiver->partial_bytes++] = buffer->base[i];
        if (receiver->partial_bytes == sizeof receiver->partial) {
            receiver->partial_bytes = 0;
            booking->totals.readings++;
            booking->totals.sum += receiver->partial.value;
        }
    }
    rts_send(ledger, booking);
}

static void on_connection(uv_stream_t *listener, int status) {
    check(status, "listen");
    struct receiver *receiver = gc_alloc(sizeof *receiver);
    check(uv_tcp_init(rts_loop(), &receiver->socket), "socket");
    check(uv_accept(listener, (uv_stream_t *)&receiver->socket), "accept");
    check(uv_read_start((uv_stream_t *)&receiver->socket, rts_lend_read_buffer, on_read), "read");
}

static struct sockaddr_in server_address;

static void start_server(void) {
    uv_tcp_t *listener = gc_alloc(sizeof *listener);
    struct sockaddr *address = (struct sockaddr *)&server_address;
    check(uv_ip4_addr("127.0.0.1", 0, &server_address), "address");
    check(uv_tcp_init(rts_loop(), listener), "socket");
    check(uv_tcp_bind(listener, address, 0), "bind");
    check(uv_listen((uv_stream_t *)listener, GATEWAYS, on_connection), "listen");
    check(uv_tcp_getsockname(listener, address, &(int){sizeof server_address}), "address");
}

// ---- A gateway owns a connection, so it is pinned to the worker whose loop has that ----

static const struct rts_class gateway_class = {.name = "Gateway"};
struct gateway {
    struct rts_actor header;
    uv_tcp_t socket;
    uv_connect_t connecting;
    struct reading *batch; // Not yet written.
    size_t batched;
};

static void on_connected(uv_connect_t *request, int status) {
    (void)request;
    check(status, "connect");
}

RTS_STEP(connect_gateway) {
    struct gateway *self = rts_self();
    check(uv_tcp_init(rts_loop(), &self->socket), "socket");
    check(uv_tcp_connect(&self->connecting, &self->socket, (struct sockaddr *)&server_address,
                         on_connected),
          "connect");
    return rts_done(NULL);
}

RTS_STEP(start_gateway) {
    rts_pin(rts_choose_io_worker());
    return rts_continue(PLAIN(connect_gateway), NULL);
}

static void on_written(uv_write_t *request, int status) {
    (void)request;
    check(status, "write");
}

RTS_STEP(write_batch) {
    struct gateway *self = rts_self();
    uv_buf_t bytes = uv_buf_init((char *)self->batch, self->batched * sizeof *self->batch);
    uv_write_t *request = gc_alloc(sizeof *request);
    request->data = self->batch; // Keeps the bytes alive until they are written.
    check(uv_write(request, (uv_stream_t *)&self->socket, &bytes, 1, on_written), "write");
    self->batch = NULL;
    self->batched = 0;
    return rts_done(NULL);
}

struct forwarding {
    struct rts_cont header;
    struct reading reading;
};

RTS_STEP(forward) {
    struct gateway *self = rts_self();
    if (self->batched == 0)
        rts_after(0.001, PLAIN(write_batch));
    self->batch = gc_realloc(self->batch, (self->batched + 1) * sizeof *self->batch);
    self->batch[self->batched++] = ((struct forwarding *)closure)->reading;
    return rts_done(NULL);
}

// ---- Devices ----

static const struct rts_class device_class = {.name = "Device"};
struct device {
    struct rts_actor header;
    struct gateway *gateway;
    struct reading reading;
    struct totals sent;
    char *history[HISTORY];
    bool stopped;
};

RTS_STEP(take_reading) {
    struct device *self = rts_self();
    if (self->stopped)
        return rts_done(NULL);
    self->reading.value = (self->reading.value * 31 + self->reading.device + 7) % 1000;
    char *note = self->history[self->sent.readings % HISTORY] = gc_alloc_atomic(48);
    snprintf(note, 48, "device %" PRIu32 " read %" PRIu32, self->reading.device,
             self->reading.value);
    self->sent.readings++;
    self->sent.sum += self->reading.value;
    rts_send(self->gateway, RTS_CONT(forward, struct forwarding, .reading = self->reading));
    rts_after(PERIOD_SECONDS, closure);
    return rts_done(NULL);
}

// Spreads the devices over the period.
RTS_STEP(start_device) {
    struct device *self = rts_self();
    rts_after(PERIOD_SECONDS * (self->reading.device % 50) / 50, PLAIN(take_reading));
    return rts_done(NULL);
}

RTS_STEP(stop_device) {
    struct device *self = rts_self();
    self->stopped = true;
    return return_totals(self->sent);
}

// ---- The supervisor ----

static const struct rts_class supervisor_class = {.name = "Supervisor"};
struct supervisor {
    struct rts_actor header;
    double seconds;
    size_t size;
    struct device **devices;
    struct rts_message **answers;
    size_t answered;
    struct totals sent;
};

static const struct rts_class ask_ledger;

RTS_STEP(compare_totals) {
    struct supervisor *self = rts_self();
    struct totals *received = argument;
    if (received->readings < self->sent.readings) {
        rts_send(self, PLAIN(ask_ledger));
        return rts_done(NULL);
    }
    printf("%zu devices ran for %g s on %d workers.\n", self->size, self->seconds,
           rts_worker_count());
    printf("%" PRIu64 " readings sent through %d TCP connections, %" PRIu64 " received.\n",
           self->sent.readings, GATEWAYS, received->readings);
    bool agree = received->sum == self->sent.sum;
    printf("Their sums %s.\n", agree ? "agree" : "differ");
    rts_stop(!agree);
    return rts_done(NULL);
}

RTS_STEP(ask_ledger) {
    return rts_await(PLAIN(compare_totals), rts_send(ledger, PLAIN(tell_received)));
}

RTS_STEP(add_answer) {
    struct supervisor *self = rts_self();
    struct totals *sent = argument;
    self->sent.readings += sent->readings;
    self->sent.sum += sent->sum;
    if (++self->answered < self->size)
        return rts_await(closure, self->answers[self->answered]);
    return rts_continue(PLAIN(ask_ledger), NULL);
}

RTS_STEP(stop_fleet) {
    struct supervisor *self = rts_self();
    self->answers = gc_alloc(self->size * sizeof(struct rts_message *));
    for (size_t i = 0; i < self->size; i++)
        self->answers[i] = rts_send(self->devices[i], PLAIN(stop_device));
    return rts_await(PLAIN(add_answer), self->answers[0]);
}

RTS_STEP(start_fleet) {
    struct supervisor *self = rts_self();
    struct gateway *gateways[GATEWAYS];
    for (int i = 0; i < GATEWAYS; i++)
        rts_send(gateways[i] = NEW_ACTOR(gateway), PLAIN(start_gateway));
    self->devices = gc_alloc(self->size * sizeof(struct device *));
    for (size_t i = 0; i < self->size; i++) {
        struct device *device = self->devices[i] = NEW_ACTOR(device);
        device->gateway = gateways[i % GATEWAYS];
        device->reading.device = (uint32_t)i;
        rts_send(device, PLAIN(start_device));
    }
    rts_after(self->seconds, PLAIN(stop_fleet));
    return rts_done(NULL);
}

// ---- The collector's state ----

static void print_text(const char *text) {
    printf(" %s", text);
}

static void print_texts(gc_info_texts texts) {
    while (*texts)
        print_text(*texts++);
}

static void print_number(uint64_t number) {
    printf(" %" PRIu64, number);
}

static void print_flag(bool flag) {
    print_text(flag ? "true" : "false");
}

static void print_optional(gc_info_optional optional) {
    optional.present ? print_number(optional.value) : print_text("none");
}

static void print_gc_info(void) {
    struct gc_info info = gc_get_info();
    printf("\nGcInfo:");
#define PRINT_FIELD(type, name, number, meaning)                                                   \
    printf("\n  %-26s", #name);                                                                    \
    print_##type(info.name);
    GC_INFO_FIELDS(PRINT_FIELD)
    printf("\n");
}

static double positive_argument(const char *text, double lowest) {
    char *end;
    double number = strtod(text, &end);
    if (*end || !(number >= lowest && number <= 1e7)) {
        fprintf(stderr, "Usage: fleet [DEVICES [SECONDS]], each a positive number up to 1e7.\n");
        exit(2);
    }
    return number;
}

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    struct supervisor *supervisor = NEW_ACTOR(supervisor);
    supervisor->size = argc > 1 ? (size_t)positive_argument(argv[1], 1) : 20000;
    supervisor->seconds = argc > 2 ? positive_argument(argv[2], 1e-3) : 2;
    ledger = NEW_ACTOR(ledger);
    start_server();
    rts_send(supervisor, PLAIN(start_fleet));
    int status = rts_run();
    print_gc_info();
    return status;
}
