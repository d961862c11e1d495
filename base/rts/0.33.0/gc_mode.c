// Applies the build option gc_mode and the ACTON_GC_* variables to the collector's settings.
#include <acton_gc_config.h>
#include <string.h>

#include "gc/clock.h"
#include "gc/settings.h"
#include "rts/layer.h"
#include "rts/logging.h"

#define DEFAULT_GENERATIONAL_PAUSE_NS (50 * GC_MILLISECOND)
#define CHECK_PAUSE_NS GC_MILLISECOND
#define CHECK_BUDGET_PERCENT 20
#define CHECK_EXIT_STATUS 70

// NULL for an empty variable too, which is how shells and container manifests leave one unset.
static const char *get_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

// 0 means no target, as does a value too large to matter.
static uint64_t parse_pause_ns(const char *text) {
    char *end;
    double milliseconds = strtod(text, &end);
    if (*end || strspn(text, "0123456789.") != strlen(text))
        rts_fatal(NULL, "ACTON_GC_PAUSE_MS must be a number of milliseconds, not \"%s\".", text);
    if (milliseconds == 0 || milliseconds >= GC_TIME_UNLIMITED)
        return 0;
    return (uint64_t)fmax(round(milliseconds * GC_MILLISECOND), GC_MICROSECOND);
}

static void apply_mode(struct gc_settings *settings) {
    const char *check = get_variable("ACTON_GC_CHECK");
    bool is_checked = check && strcmp(check, "0") != 0;
    const char *mode = get_variable("ACTON_GC_MODE");
    if (!mode)
        mode = is_checked || ACTON_GC_MODE_GENERATIONAL ? "generational" : "ordinary";

    settings->prefers_minor = strcmp(mode, "generational") == 0;
    settings->enable_incremental = settings->prefers_minor || strcmp(mode, "incremental") == 0;
    if (!settings->enable_incremental && strcmp(mode, "ordinary") != 0)
        rts_fatal(NULL, "ACTON_GC_MODE must be ordinary, generational or incremental, not \"%s\".",
                  mode);
    if (settings->prefers_minor)
        settings->pause_target_ns = DEFAULT_GENERATIONAL_PAUSE_NS;

    if (is_checked) {
        if (!settings->enable_incremental)
            rts_fatal(NULL, "ACTON_GC_CHECK=%s needs generational or incremental mode.", check);
        settings->verify = true;
        settings->verify_exit_status = CHECK_EXIT_STATUS;
        settings->alloc_budget_percent = CHECK_BUDGET_PERCENT;
        settings->pause_target_ns = CHECK_PAUSE_NS;
    }
    const char *pause = get_variable("ACTON_GC_PAUSE_MS");
    if (pause)
        settings->pause_target_ns = parse_pause_ns(pause);
}

void acton_configure_collector(void) {
    gc_settings_apply_language = apply_mode;
}
