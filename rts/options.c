// The scheduler's own flags, and what follows from them.
#include "rts/options.h"

#include <ctype.h>
#include <stdlib.h>

#include "gc/machine.h"
#include "gc/memory_limit.h"
#include "rts/base.h"
#include "rts/database_flags.h"
#include "rts/extension.h"
#include "rts/language.h"
#include "rts/logging.h"

// File calls block their worker, so even one CPU has use for several.
#define FEWEST_DEFAULT_WORKERS 4

static struct {
    const char *workers, *verbose, *debug, *log_path, *log_stderr, *no_backtrace, *debugger;
} given;

static const struct rts_flag scheduler_flags[] = {
    {"rts-wthreads", "COUNT", "Worker threads [one per CPU, at least 4]", &given.workers},
    {"rts-verbose", NULL, "Log to stderr", &given.verbose},
    {"rts-debug", NULL, "Log every step to stderr; needs a Debug build", &given.debug},
    {"rts-log-path", "PATH", "Log everything to this file", &given.log_path},
    {"rts-log-stderr", NULL, "Log everything to stderr too", &given.log_stderr},
    {"rts-no-bt", NULL, "Print no backtrace on a crash", &given.no_backtrace},
    {"rts-bt-dbg", NULL, "Start gdb on a crash", &given.debugger},
    {0},
};

static void open_log(void) {
    if (given.debug && rts_language.debug_hint)
        rts_fatal(rts_language.debug_hint, "--rts-debug needs a Debug build.");
    enum rts_log_level level = RTS_LOG_NOTHING;
    if (given.log_stderr)
        level = RTS_LOG_TRACE;
    else if (given.debug)
        level = RTS_LOG_DEBUG;
    else if (given.verbose)
        level = RTS_LOG_INFO;
    rts_log_open(level, given.log_path);
}

// Acton's tests compare the text of both errors.
static int parse_worker_count(const char *value) {
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || isspace((unsigned char)*value) || count < 1)
        rts_fatal(NULL, "--rts-wthreads requires a whole number of at least 1, got '%s'.", value);
    if (count > RTS_CFG_MAX_WTHREADS)
        rts_fatal("Lower --rts-wthreads, or raise the build option max_wthreads.",
                  "Maximum of %d worker threads supported.", (int)RTS_CFG_MAX_WTHREADS);
    return (int)count;
}

static int count_workers(int cpus) {
    if (!RTS_CFG_THREADS) {
        if (given.workers)
            rts_fatal("Build this program with threads, or leave the flag out.",
                      "--rts-wthreads has no effect in a build without threads.");
        rts_log(RTS_LOG_INFO, "Running without threads");
        return 0;
    }
    int workers = (int)gc_min(gc_max(cpus, FEWEST_DEFAULT_WORKERS), RTS_CFG_MAX_WTHREADS);
    if (given.workers)
        workers = parse_worker_count(given.workers);
    rts_log(RTS_LOG_INFO, "Detected %d CPUs: Using %d worker threads", cpus, workers);
    return workers;
}

struct rts_options rts_options_parse(int *argc, char **argv) {
    // The language's table comes last, since it may be NULL.
    const struct rts_flag *const tables[] = {scheduler_flags, rts_extension.flags,
                                             rts_database_flags, rts_language.process.flags, NULL};
    rts_flags_parse(tables, argc, argv);
    open_log();
    rts_database_flags_check();
    if (rts_language.process.apply_flags)
        rts_language.process.apply_flags();

    struct rts_options options = {.cpus = (int)gc_machine_cpus(gc_system_root()),
                                  .trace_steps = given.debug};
    options.workers = count_workers(options.cpus);
    if (given.no_backtrace)
        options.on_crash = RTS_CRASH_SILENTLY;
    else
        options.on_crash = given.debugger ? RTS_CRASH_INTO_DEBUGGER : RTS_CRASH_WITH_BACKTRACE;
    return options;
}
