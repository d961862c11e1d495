// Reads the GC_* environment variables over the build's options.
#include "gc/settings.h"

#include <ctype.h>
#include <errno.h>
#include <gc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acton_rts_options.h"
#include "gc/clock.h"

struct gc_settings gc_settings;
void (*gc_settings_apply_language)(struct gc_settings *settings);

struct variable {
    uint64_t *setting;
    const char *name;
    uint64_t built_value;
    uint64_t min;
    uint64_t max;
    bool in_bytes;
};

#define VARIABLE(member, ...) {&gc_settings.member, __VA_ARGS__},
static const struct variable variables[] = {RTS_VARIABLES(VARIABLE)};
#define VARIABLE_COUNT (sizeof variables / sizeof *variables)

static bool parse(const struct variable *variable, const char *text, uint64_t *value) {
    if (!isdigit((unsigned char)text[0]))
        return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (errno != 0)
        return false;

    static const char suffixes[] = "KMG";
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    uint64_t unit = 1;
    if (suffix && variable->in_bytes) {
        unit <<= 10 * (suffix - suffixes + 1);
        end++;
    }
    return *end == '\0' && !__builtin_mul_overflow(number, unit, value) &&
           *value >= variable->min && *value <= variable->max;
}

static _Noreturn void refuse(const struct variable *variable, const char *text) {
    fprintf(stderr, "ERROR: %s cannot be \"%s\": it must be ", variable->name, text);
    if (variable->in_bytes)
        fputs("a number of bytes below 2^64, with an optional K, M or G\n", stderr);
    else
        fprintf(stderr, "an integer from %" PRIu64 " to %" PRIu64 "\n", variable->min,
                variable->max);
    exit(EXIT_FAILURE);
}

// Returns whether the variable is set.
static bool apply_variable(const struct variable *variable) {
    const char *text = getenv(variable->name);
    // An empty variable is how shells and container manifests leave one unset.
    if (!text || !*text)
        return false;
    if (!parse(variable, text, variable->setting))
        refuse(variable, text);
    return true;
}

static void derive_pause_target(void) {
    uint64_t target_ms = gc_settings.pause_time_target;
    gc_settings.pause_target_ns = target_ms < GC_TIME_UNLIMITED ? target_ms * GC_MILLISECOND : 0;
}

void gc_settings_load(void) {
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        *variables[i].setting = variables[i].built_value;
    derive_pause_target();
    gc_settings.verify_exit_status = EXIT_FAILURE;
    if (gc_settings_apply_language)
        gc_settings_apply_language(&gc_settings);
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        if (apply_variable(&variables[i]) && variables[i].setting == &gc_settings.pause_time_target)
            derive_pause_target();
}
