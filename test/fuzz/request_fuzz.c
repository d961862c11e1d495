// What clients send: HTTP to the metrics listener, and netstrings to the monitor socket.
#include "gc/arithmetic.h"
#include "telemetry/monitor.h"
#include "telemetry/scrape.h"
#include "test/fuzz/fuzz.h"

#define MOST_REQUESTS 3

static void serve(server_protocol *protocol, struct bytes rest) {
    for (int request = 0; request < MOST_REQUESTS && rest.size > 0; request++) {
        struct arena arena = {0};
        struct bytes input = {rest.data, gc_min(rest.size, SERVER_REQUEST_BYTES)};
        struct server_answer answer = protocol(&arena, input);
        telemetry_arena_free(&arena);
        REQUIRE(answer.consumed <= input.size);
        REQUIRE(answer.consumed > 0 || (input.size < SERVER_REQUEST_BYTES && !answer.reply.size));
        if (answer.consumed == 0 || answer.hang_up)
            return;
        rest = (struct bytes){rest.data + answer.consumed, rest.size - answer.consumed};
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    serve(telemetry_answer_scrape, (struct bytes){(const char *)data, size});
    serve(telemetry_answer_monitor, (struct bytes){(const char *)data, size});
    return 0;
}
