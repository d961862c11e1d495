// Takes the state of the running program. Any thread may, whether the collector knows it or not:
// nothing here touches the collected heap or waits for a worker.
#pragma once

#include "telemetry/schema.h"

// Called once, at the start. The text is argv[0] and must last.
void telemetry_set_program(const char *program);
const char *telemetry_program(void);

// Its last part, as valid UTF-8.
const char *telemetry_program_name(struct arena *arena);

struct snapshot_gc_info *telemetry_gc_info(struct arena *arena);

// Of the recent cycles, it holds those whose number is above `after_cycle`.
struct snapshot *telemetry_snapshot(struct arena *arena, uint64_t after_cycle);
#define WITH_ALL_CYCLES 0
#define WITHOUT_CYCLES UINT64_MAX
