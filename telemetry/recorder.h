// Writes the program's state to a file: at the start, at each period and at exit.
// A file that cannot be used ends the program.
#pragma once

#include <stdint.h>

// Appends snapshots to a telemetry file.
void telemetry_record_snapshots(const char *path, uint64_t period_ns);

// Replaces the file's contents with lines of stock Acton's statistics.
void telemetry_record_monitor_log(const char *path, uint64_t period_ns);
