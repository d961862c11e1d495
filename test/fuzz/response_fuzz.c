// What an OTLP receiver answers, and the URLs and lists that name one.
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "telemetry/http_message.h"
#include "telemetry/otlp.h"
#include "telemetry/text.h"
#include "telemetry/url.h"
#include "test/fuzz/fuzz.h"

// Parses a copy of the input in pieces, as they might arrive, and then closes.
static enum http_progress parse(struct arena *arena, struct http_message *message,
                                struct bytes input, size_t piece_size) {
    const char *copy = telemetry_copy(arena, input.data, input.size);
    telemetry_http_begin(message, HTTP_RESPONSE, "Retry-After");
    enum http_progress progress = HTTP_PARTIAL;
    for (size_t at = 0; progress == HTTP_PARTIAL;) {
        struct bytes piece = {copy + at, gc_min(piece_size, input.size - at)};
        progress = telemetry_http_parse(message, piece);
        at += piece.size;
    }
    return progress;
}

static void read_response(struct arena *arena, struct bytes input) {
    struct http_message whole;
    struct http_message pieced;
    enum http_progress progress = parse(arena, &whole, input, input.size);
    if (parse(arena, &pieced, input, 1 + input.size % 7) != HTTP_COMPLETE ||
        progress != HTTP_COMPLETE)
        return;
    REQUIRE(whole.body.size == pieced.body.size);
    REQUIRE(memcmp(whole.body.data, pieced.body.data, whole.body.size) == 0);

    const char *header = telemetry_copy(arena, pieced.header.data, pieced.header.size);
    REQUIRE(telemetry_retry_after_ns(header, 1700000000) <= 3600 * GC_SECOND);
    bool success = whole.parser.status_code / 100 == 2;
    struct otlp_remark remark = telemetry_otlp_remark(arena, success, whole.body);
    REQUIRE(!strpbrk(telemetry_printable(arena, remark.message), "\r\n\033"));
}

static void read_settings(struct arena *arena, const char *text) {
    struct url url;
    if (!telemetry_parse_url(arena, text, &url))
        REQUIRE(!strpbrk(url.authority, " \r\n@") && !strpbrk(url.path, " \r\n"));
    telemetry_parse_address(arena, text, &url.address);
    telemetry_parse_attributes(arena, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    read_response(&arena, (struct bytes){(const char *)data, size});
    read_settings(&arena, telemetry_copy(&arena, data, size));
    telemetry_arena_free(&arena);
    return 0;
}
