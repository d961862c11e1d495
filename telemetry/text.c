// Checks UTF-8, and splits and decodes lists of attributes.
#include "telemetry/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The length of the character at `text`, or 0 if it is ill-formed. After table 3-7 of the Unicode
// standard, which rules out overlong forms and surrogates by the range of the second byte.
static size_t character_bytes(const unsigned char *text) {
    unsigned char lead = text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    unsigned char lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned char highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (text[1] < lowest || text[1] > highest)
        return 0;
    size_t bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < bytes; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return bytes;
}

char *telemetry_utf8(struct arena *arena, const char *text) {
    unsigned char *copy = telemetry_copy(arena, text, strlen(text));
    for (unsigned char *at = copy; *at;) {
        size_t bytes = character_bytes(at);
        if (bytes == 0)
            *at = '?';
        at += bytes;
    }
    return (char *)copy;
}

char *telemetry_printable(struct arena *arena, const char *text) {
    char *copy = telemetry_utf8(arena, text);
    for (unsigned char *at = (unsigned char *)copy; *at; at++) {
        if (at[0] < ' ' || at[0] == 0x7F)
            at[0] = '?';
        else if (at[0] == 0xC2 && at[1] < 0xA0) // U+0080 to U+009F, which terminals obey too.
            at[0] = at[1] = '?';
    }
    return copy;
}

char *telemetry_trim(char *text) {
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

// In place. Fails on a broken escape, and on one for NUL.
static bool percent_decode(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++) {
        if (*from != '%') {
            *to = *from++;
            continue;
        }
        if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
            return false;
        *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        if (*to == '\0')
            return false;
        from += 3;
    }
    *to = '\0';
    return true;
}

struct attribute_list telemetry_parse_attributes(struct arena *arena, const char *text) {
    size_t size = strlen(text);
    struct attribute_list list = {.items = TELEMETRY_NEW(arena, struct attribute, size / 2 + 1)};
    for (char *rest = telemetry_copy(arena, text, size); rest;) {
        char *value = telemetry_trim(strsep(&rest, ","));
        if (*value == '\0')
            continue;
        char *key = telemetry_trim(strsep(&value, "="));
        if (value)
            value = telemetry_trim(value);
        if (!value || *key == '\0' || !percent_decode(key) || !percent_decode(value)) {
            list.malformed = true;
            break;
        }
        list.items[list.count++] = (struct attribute){key, value};
    }
    return list;
}
