// The scheduler's own flags, and what follows from them. docs/flags.md describes them.
#pragma once

#include <stdbool.h>

#include "rts/crash.h"

struct rts_options {
    int workers;
    int cpus;
    bool trace_steps;
    enum rts_crash_action on_crash;
};

// Takes all --rts-* flags out of the arguments and opens the log. Ends the program on an error.
struct rts_options rts_options_parse(int *argc, char **argv);
