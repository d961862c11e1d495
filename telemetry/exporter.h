// The threads that exporters run on, one each, so that none can hold up another or a worker.
//
// The collector does not know these threads and never stops them. So they must hold no pointer
// into the collected heap, and call nothing in libuv that allocates, as libuv allocates there.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// How long the program's exit waits for all exporters together.
#define EXPORTER_EXIT_SECONDS 3

// Main thread. `flag` names what asked for it, for errors.
void telemetry_exporter_start(const char *flag, void (*run)(void *), void *argument);

// Main thread. Tells the exporters to finish, and waits for them for EXPORTER_EXIT_SECONDS at most.
void telemetry_exporters_stop(void);

// Becomes readable when the exporters are to finish.
int telemetry_stop_descriptor(void);

// Returns false, without sleeping on, once the exporters are to finish.
bool telemetry_sleep_until(uint64_t deadline_ns);

// Calls `export` now, at each period from now, and with `last` set when the program ends. Periods
// that pass during a call are skipped.
void telemetry_repeat(uint64_t period_ns, void (*export)(void *, bool last), void *argument);
