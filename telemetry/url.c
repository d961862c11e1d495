// Splits addresses and URLs. Whatever is accepted is safe to put in an HTTP request as it is.
#include "telemetry/url.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._"
#define IPV6_CHARACTERS DIGITS "abcdefABCDEF:."

static bool is_port(const char *text) {
    long port = strtol(text, NULL, 10);
    return text[strspn(text, DIGITS)] == '\0' && port >= 1 && port <= 65535;
}

// `HOST[:PORT]`. The caller has set the port that applies if there is none.
static const char *parse_authority(struct arena *arena, const char *text, struct address *address) {
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    const char *rest = host + strspn(host, bracketed ? IPV6_CHARACTERS : NAME_CHARACTERS);
    address->host = telemetry_copy(arena, host, (size_t)(rest - host));
    if (bracketed && *rest++ != ']')
        return "the IPv6 address in brackets is malformed";
    if (*rest == ':')
        address->port = rest + 1;
    else if (*rest != '\0')
        return "the host has a character that host names cannot have";
    if (strchr(address->port, ':'))
        return "an IPv6 address must be in brackets, and a host has one port";
    return is_port(address->port) ? NULL : "the port must be a number from 1 to 65535";
}

const char *telemetry_parse_address(struct arena *arena, const char *text,
                                    struct address *address) {
    address->port = "";
    bool port_only = text[strspn(text, DIGITS)] == '\0';
    const char *error = parse_authority(
        arena, telemetry_format(arena, "%s%s", port_only ? ":" : "", text), address);
    if (*address->host == '\0')
        address->host = "127.0.0.1";
    return error;
}

// Takes what comes before any of `ends` off the front of the text.
static const char *take(struct arena *arena, const char **text, const char *ends) {
    size_t size = strcspn(*text, ends);
    *text += size;
    return telemetry_copy(arena, *text - size, size);
}

const char *telemetry_parse_url(struct arena *arena, const char *text, struct url *url) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at <= ' ' || *at >= 0x7F)
            return "spaces, control characters and all beyond ASCII must be percent-encoded";
    url->secure = strncasecmp(text, "https://", strlen("https://")) == 0;
    if (!url->secure && strncasecmp(text, "http://", strlen("http://")) != 0)
        return "it must start with http:// or https://";
    text += strlen(url->secure ? "https://" : "http://");

    url->authority = take(arena, &text, "/?#");
    url->path = take(arena, &text, "?#");
    url->query = take(arena, &text, "#");
    if (strchr(url->authority, '@'))
        return "a user name or password belongs in an Authorization header";
    url->address.port = url->secure ? "443" : "80";
    const char *error = parse_authority(arena, url->authority, &url->address);
    return !error && *url->address.host == '\0' ? "it has no host" : error;
}
