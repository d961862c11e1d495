// Reads the OTEL_* variables by the rules of OpenTelemetry's SDK and OTLP specifications.
#include "telemetry/otlp_settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <uv.h>

#include "acton_rts_config.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "rts/logging.h"
#include "telemetry/snapshot.h"
#include "telemetry/text.h"

#define METRICS_PATH "/v1/metrics"
#define RESPONSE_LIMIT ((size_t)64 << 10)
#define LONGEST_MS INT32_MAX

struct variable {
    const char *name;
    const char *value; // NULL if unset or empty.
};

static struct variable variable(const char *name) {
    const char *value = getenv(name);
    return (struct variable){name, value && *value ? value : NULL};
}

static struct variable first_set(struct variable specific, struct variable general) {
    return specific.value ? specific : general;
}

#define OTLP_VARIABLE(suffix)                                                                      \
    first_set(variable("OTEL_EXPORTER_OTLP_METRICS_" suffix),                                      \
              variable("OTEL_EXPORTER_OTLP_" suffix))

static const char *value_or(const char *name, const char *fallback) {
    const char *value = variable(name).value;
    return value ? value : fallback;
}

static bool is_disabled(void) {
    return strcasecmp(value_or("OTEL_SDK_DISABLED", ""), "true") == 0;
}

bool telemetry_otel_names_exporter(const char *exporter) {
    char list[256];
    snprintf(list, sizeof list, "%s", is_disabled() ? "" : value_or("OTEL_METRICS_EXPORTER", ""));
    for (char *rest = list; rest;)
        if (strcasecmp(telemetry_trim(strsep(&rest, ",")), exporter) == 0)
            return true;
    return false;
}

const char *telemetry_otel_prometheus_address(struct arena *arena) {
    const char *host = value_or("OTEL_EXPORTER_PROMETHEUS_HOST", "localhost");
    const char *port = value_or("OTEL_EXPORTER_PROMETHEUS_PORT", "9464");
    return telemetry_format(arena, strchr(host, ':') && *host != '[' ? "[%s]:%s" : "%s:%s", host,
                            port);
}

bool telemetry_otel_wants_otlp(void) {
    if (variable("OTEL_METRICS_EXPORTER").value)
        return telemetry_otel_names_exporter("otlp");
    return OTLP_VARIABLE("ENDPOINT").value && !is_disabled();
}

// The index of the variable's value among the `supported`, which end with NULL; else 0.
static size_t choice(struct arena *arena, struct variable given, const char *const supported[]) {
    if (!given.value)
        return 0;
    for (size_t i = 0; supported[i]; i++)
        if (strcasecmp(given.value, supported[i]) == 0)
            return i;
    gc_warn("%s=%s is not supported; using %s", given.name, telemetry_printable(arena, given.value),
            supported[0]);
    return 0;
}
#define CHOICE(arena, given, ...) choice(arena, given, (const char *const[]){__VA_ARGS__, NULL})

// Where `lowest_ms` allows 0, that means no limit.
static uint64_t duration_ns(struct variable given, long long lowest_ms, long long default_ms) {
    char *end = NULL;
    long long ms = given.value ? strtoll(given.value, &end, 10) : default_ms;
    if ((end && *end) || ms < lowest_ms) {
        gc_warn("%s must be a whole number of milliseconds, at least %lld; using %lld", given.name,
                lowest_ms, default_ms);
        ms = default_ms;
    }
    return (uint64_t)(ms == 0 || ms > LONGEST_MS ? LONGEST_MS : ms) * GC_MILLISECOND;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static struct url endpoint(struct arena *arena, const char *flag_url) {
    struct variable exact = variable("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT");
    struct variable given =
        first_set((struct variable){"--rts-otlp-endpoint", flag_url}, OTLP_VARIABLE("ENDPOINT"));
    struct url url;
    const char *error =
        telemetry_parse_url(arena, given.value ? given.value : "http://localhost:4318", &url);
    if (error)
        rts_fatal("An endpoint looks like http://localhost:4318.", "%s is not a usable URL: %s",
                  given.name, error);
    if (flag_url ? !ends_with(url.path, METRICS_PATH) : !exact.value)
        url.path = telemetry_format(arena, "%.*s" METRICS_PATH,
                                    (int)strlen(url.path) - ends_with(url.path, "/"), url.path);
    return url;
}

static bool is_usable_header(struct attribute header) {
    static const char *const ours[] = {"Host", "Content-Length", "Content-Type", "Content-Encoding",
                                       "Transfer-Encoding"};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strcasecmp(header.key, ours[i]) == 0)
            return false;
    for (const unsigned char *at = (const unsigned char *)header.key; *at; at++)
        if (*at >= 0x7F || (!isalnum(*at) && !strchr("!#$%&'*+-.^_`|~", *at)))
            return false;
    for (const unsigned char *at = (const unsigned char *)header.value; *at; at++)
        if ((*at < ' ' && *at != '\t') || *at == 0x7F)
            return false;
    return true;
}

// An error gives the entry's place only: in a malformed one, the secret may be anywhere.
static const char *header_lines(struct arena *arena, struct variable given) {
    struct attribute_list list = telemetry_parse_attributes(arena, given.value ? given.value : "");
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    fputs("Content-Type: application/x-protobuf\r\n", out);
    size_t written = 0;
    for (; written < list.count && is_usable_header(list.items[written]); written++)
        fprintf(out, "%s: %s\r\n", list.items[written].key, list.items[written].value);
    if (written < list.count || list.malformed)
        rts_fatal("Write name=value,name=value, with %2C for a comma and %25 for a percent sign.",
                  "Entry %zu of %s is malformed, or is a header that the exporter sets itself",
                  written + 1, given.name);
    return telemetry_writer_close(&writer, arena).data;
}

static struct tls *tls_for(struct arena *arena, const struct url *url) {
    if (!url->secure)
        return NULL;
    struct variable certificate = OTLP_VARIABLE("CLIENT_CERTIFICATE");
    struct variable key = OTLP_VARIABLE("CLIENT_KEY");
    if (!certificate.value != !key.value)
        rts_fatal(NULL, "%s and %s must be set together", certificate.name, key.name);
    struct tls_files files = {OTLP_VARIABLE("CERTIFICATE").value, certificate.value, key.value};
    return telemetry_tls_new(arena, url->address.host, files);
}

// A random UUID, without which replicas of a service would write to the same series.
static const char *instance_id(struct arena *arena) {
    uint16_t part[8];
    int error = uv_random(NULL, NULL, part, sizeof part, 0, NULL);
    if (error != 0)
        rts_fatal(NULL, "Cannot get random bytes for service.instance.id: %s", strerror(-error));
    return telemetry_format(arena, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", part[0], part[1],
                            part[2], part[3] & 0xFFF, (part[4] & 0x3FFF) | 0x8000, part[5], part[6],
                            part[7]);
}

// Keys must be unique, so a later value replaces an earlier one.
static void set_attribute(struct arena *arena, struct attribute_list *list,
                          struct attribute given) {
    const char *key = telemetry_utf8(arena, given.key);
    size_t place = 0;
    while (place < list->count && strcmp(list->items[place].key, key) != 0)
        place++;
    list->items[place] = (struct attribute){key, telemetry_utf8(arena, given.value)};
    list->count += place == list->count;
}

static struct attribute_list resource(struct arena *arena) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const struct attribute defaults[] = {
        {"service.name",
         telemetry_format(arena, "unknown_service:%s", telemetry_program_name(arena))},
        {"service.instance.id", instance_id(arena)},
        {"host.name", host},
        {"process.runtime.name", "acton-rts"},
        {"process.runtime.version", RTS_CFG_VERSION},
        {"telemetry.sdk.name", "acton-rts"},
        {"telemetry.sdk.language", "c"},
        {"telemetry.sdk.version", RTS_CFG_VERSION},
    };
    size_t default_count = sizeof defaults / sizeof *defaults;
    struct attribute_list given =
        telemetry_parse_attributes(arena, value_or("OTEL_RESOURCE_ATTRIBUTES", ""));
    if (given.malformed) {
        gc_warn("Entry %zu of OTEL_RESOURCE_ATTRIBUTES is not key=value; ignoring them all",
                given.count + 1);
        given.count = 0;
    }

    struct attribute_list all = {
        .items = TELEMETRY_NEW(arena, struct attribute, default_count + given.count)};
    for (size_t i = 0; i < default_count + given.count; i++)
        set_attribute(arena, &all,
                      i < default_count ? defaults[i] : given.items[i - default_count]);
    const char *service = variable("OTEL_SERVICE_NAME").value;
    if (service)
        set_attribute(arena, &all, (struct attribute){"service.name", service});
    return all;
}

struct otlp_settings telemetry_otlp_settings(struct arena *arena, const char *flag_url) {
    struct url url = endpoint(arena, flag_url);
    struct variable headers = OTLP_VARIABLE("HEADERS");
    CHOICE(arena, OTLP_VARIABLE("PROTOCOL"), "http/protobuf");
    CHOICE(arena, OTLP_VARIABLE("COMPRESSION"), "none");
    CHOICE(arena, variable("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE"), "cumulative");
    bool explicit_buckets =
        CHOICE(arena, variable("OTEL_EXPORTER_OTLP_METRICS_DEFAULT_HISTOGRAM_AGGREGATION"),
               "base2_exponential_bucket_histogram", "explicit_bucket_histogram") == 1;
    struct attribute_list attributes = resource(arena);
    return (struct otlp_settings){
        .client = {.url = url,
                   .tls = tls_for(arena, &url),
                   .headers = header_lines(arena, headers),
                   .response_limit = RESPONSE_LIMIT},
        .options = {attributes.items, attributes.count, explicit_buckets},
        .has_secrets = headers.value || *url.query,
        .interval_ns = duration_ns(variable("OTEL_METRIC_EXPORT_INTERVAL"), 1, 60000),
        .export_timeout_ns = duration_ns(variable("OTEL_METRIC_EXPORT_TIMEOUT"), 0, 30000),
        .request_timeout_ns = duration_ns(OTLP_VARIABLE("TIMEOUT"), 0, 10000),
    };
}
