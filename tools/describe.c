// Puts parts of a snapshot into words.
#include "tools/describe.h"

#include <inttypes.h>
#include <string.h>

#include "telemetry/text.h"
#include "tools/units.h"

const char *describe_durations(struct arena *arena, const struct snapshot_histogram *histogram) {
    if (histogram->count == 0)
        return "none";
    return telemetry_format(arena, "p50 %s, p99 %s, max %s", as_duration(histogram->p50_ns).text,
                            as_duration(histogram->p99_ns).text,
                            as_duration(histogram->max_ns).text);
}

const char *describe_mode(struct arena *arena, const struct snapshot_gc_info *gc) {
    const char *text = telemetry_format(arena, "%s mode", gc->mode);
    if (strcmp(gc->backend, "none") != 0)
        text = telemetry_format(arena, "%s with %s", text, gc->backend);
    if (gc->has_pause_target_ms)
        text =
            telemetry_format(arena, "%s, pause target %" PRIu64 " ms", text, gc->pause_target_ms);
    return telemetry_printable(arena, text);
}
