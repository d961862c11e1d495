// Addresses, URLs, attribute lists, text and Retry-After.
#include "gc/clock.h"
#include "telemetry/http_message.h"
#include "telemetry/text.h"
#include "telemetry/url.h"
#include "test/check.h"

static struct arena arena;

static const char *address_of(const char *text) {
    struct address address;
    const char *error = telemetry_parse_address(&arena, text, &address);
    return error ? error : telemetry_format(&arena, "%s %s", address.host, address.port);
}

TEST(an_address_is_on_loopback_unless_it_has_a_host) {
    CHECK_STR_EQ(address_of("9464"), "127.0.0.1 9464");
    CHECK_STR_EQ(address_of(":9464"), "127.0.0.1 9464");
    CHECK_STR_EQ(address_of("0.0.0.0:1"), "0.0.0.0 1");
    CHECK_STR_EQ(address_of("[::1]:65535"), "::1 65535");
    const char *const bad_ports[] = {"",      "0",    "65536", "host",
                                     "host:", "h:+1", "h:1x",  "4294967376"};
    for (size_t i = 0; i < sizeof bad_ports / sizeof *bad_ports; i++)
        CHECK_CONTAINS(address_of(bad_ports[i]), "port");
    CHECK_CONTAINS(address_of("::1:80"), "brackets");
    CHECK_CONTAINS(address_of("[::1:80"), "brackets");
}

static const char *url_of(const char *text) {
    struct url url;
    const char *error = telemetry_parse_url(&arena, text, &url);
    return error ? error
                 : telemetry_format(&arena, "%d %s %s %s|%s|%s", url.secure, url.address.host,
                                    url.address.port, url.authority, url.path, url.query);
}

TEST(urls_are_split_or_refused) {
    CHECK_STR_EQ(url_of("http://a.example"), "0 a.example 80 a.example||");
    CHECK_STR_EQ(url_of("HTTPS://[::1]/x/?k=v#part"), "1 ::1 443 [::1]|/x/|?k=v");
    CHECK_STR_EQ(url_of("http://a:4318?k"), "0 a 4318 a:4318||?k");
    CHECK_CONTAINS(url_of("a:4318"), "http://");
    CHECK_CONTAINS(url_of("http://:80"), "no host");
    CHECK_CONTAINS(url_of("http://me:secret@a"), "password");
    CHECK_CONTAINS(url_of("http://a/\r\nX: y"), "control");
}

TEST(attributes_are_trimmed_and_decoded) {
    struct attribute_list list = telemetry_parse_attributes(&arena, " a = b%2Cc=d ,,e=,\r\n");
    CHECK(!list.malformed);
    CHECK_EQ(list.count, 2);
    CHECK_STR_EQ(list.items[0].key, "a");
    CHECK_STR_EQ(list.items[0].value, "b,c=d");
    CHECK_STR_EQ(list.items[1].value, "");
    const char *const malformed[] = {"a", "=b", "a=%2", "a=%zz", "a=%00"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        CHECK(telemetry_parse_attributes(&arena, malformed[i]).malformed);
}

TEST(text_becomes_valid_and_printable) {
    CHECK_STR_EQ(telemetry_utf8(&arena, "å€😀\n"), "å€😀\n");
    CHECK_STR_EQ(telemetry_utf8(&arena, "\xC0\x80 \xED\xA0\x80 \xF4\x90\x80\x80 \xE2\x82"),
                 "?? ??? ???? ??");
    CHECK_STR_EQ(telemetry_printable(&arena, "\033[2J\n\xC2\x9Bµ"), "?[2J???µ");
}

TEST(retry_after_is_seconds_or_a_date) {
    const int64_t now = 1445412470;
    CHECK_EQ(telemetry_retry_after_ns("7", now), 7 * GC_SECOND);
    CHECK_EQ(telemetry_retry_after_ns("Wed, 21 Oct 2015 07:28:00 GMT", now), 10 * GC_SECOND);
    CHECK_EQ(telemetry_retry_after_ns("Tue, 20 Oct 2015 07:28:00 GMT", now), 0);
    CHECK_EQ(telemetry_retry_after_ns("99999999999999999999", now), 3600 * GC_SECOND);
    CHECK_EQ(telemetry_retry_after_ns("soon", now), 0);
}
