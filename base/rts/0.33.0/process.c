// Describes to the core how a process of this Acton version starts and ends.
#include "gc/arithmetic.h"
#include "rts/flags.h"
#include "rts/language.h"
#include "rts/layer.h"
#include "rts/perf.h"

// Defined by the builtins. Safe in a signal handler.
void terminate_child_processes(void);

// Set by the builtins, before env.stdio.set_stdin() changes the terminal's settings.
bool stdin_attr_changed;

static const char *perf_flag_value;

static const struct rts_flag flags[] = {
    {"rts-perf", NULL, "Count CPU cycles and instructions", &perf_flag_value},
    {0},
};

static void apply_flags(void) {
    rts_perf_init(perf_flag_value != NULL);
}

void acton_configure_process(void) {
    rts_language.process = (struct rts_process_rules){
        .flags = flags,
        .apply_flags = apply_flags,
        .lenient_flags = true,
        .min_stack_bytes = 16 * GC_MIB,
        .max_stack_bytes = 64 * GC_MIB,
        .terminate_children = terminate_child_processes,
        .terminal_changed = &stdin_attr_changed,
        .sigquit_terminates = true,
        .debugger_keeps_signal = true,
    };
}
