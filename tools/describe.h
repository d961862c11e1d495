// The phrases that `report` and `top` share.
#pragma once

#include "telemetry/schema.h"

// "p50 1 ms, p99 2 ms, max 3 ms", or "none".
const char *describe_durations(struct arena *arena, const struct snapshot_histogram *histogram);

// "ordinary mode", with the write tracking and the pause target where there are any.
const char *describe_mode(struct arena *arena, const struct snapshot_gc_info *gc);
