// What is linked on top of the scheduler and runs beside it in every program.
#pragma once

#include "rts/flags.h"

struct rts_extension {
    const struct rts_flag *flags;
    // On the main thread: before the workers start, and after they have stopped.
    void (*start)(const char *program);
    void (*stop)(void);
};

// Defined in telemetry/.
extern const struct rts_extension rts_extension;
