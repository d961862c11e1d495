// Starts the runtime, and ends it.
#include "rts/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <gc.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gc/cleanup.h"
#include "gc/collector.h"
#include "rts/crash.h"
#include "rts/exit.h"
#include "rts/extension.h"
#include "rts/logging.h"
#include "rts/options.h"
#include "rts/signals.h"
#include "rts/stacks.h"
#include "rts/worker.h"

#define NOT_STOPPED INT64_MIN
#define POOL_EXIT_SECONDS 1

static _Atomic int64_t exit_status = NOT_STOPPED;
static _Atomic bool started;

// On worker 0's loop.
static uv_async_t cleanups_ready;
static uv_timer_t housekeeping;

bool rts_is_stopping(void) {
    return atomic_load(&exit_status) != NOT_STOPPED;
}

bool rts_is_running(void) {
    return atomic_load(&started) && !rts_is_stopping();
}

void rts_stop(int status) {
    int64_t expected = NOT_STOPPED;
    if (atomic_compare_exchange_strong(&exit_status, &expected, status))
        rts_workers_interrupt();
}

int rts_get_exit_status(void) {
    return rts_is_stopping() ? (int)atomic_load(&exit_status) : EXIT_FAILURE;
}

static void handle_exit_timeout(int signal) {
    (void)signal;
    rts_exit_immediately(rts_get_exit_status());
}

// libuv's destructor waits for its thread pool, where a lookup or a file call may never return.
static void start_exit_timeout(void) {
    for (int id = 0; id <= rts_workers.count; id++) {
        if (rts_workers.all[id]->loop.active_reqs.count > 0) {
            fflush(NULL);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle_exit_timeout}, NULL);
            alarm(POOL_EXIT_SECONDS);
            return;
        }
    }
}

// Or a descriptor of the runtime's would get such a number, and with it the program's output.
static void open_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && errno == EBADF && open("/dev/null", O_RDWR) < 0)
            rts_fatal(NULL, "Cannot open /dev/null for a closed stream: %s.", strerror(errno));
}

// Each loop takes several descriptors, and a server one for each connection.
static void raise_open_file_limit(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files))
        return;
    // macOS refuses values that its hard limit allows.
    rlim_t current = files.rlim_cur;
    for (files.rlim_cur = gc_min(files.rlim_max, INT_MAX); files.rlim_cur > current;
         files.rlim_cur /= 2)
        if (!setrlimit(RLIMIT_NOFILE, &files))
            return;
}

static void *uncollectable_array(size_t count, size_t bytes) {
    size_t total;
    return __builtin_mul_overflow(count, bytes, &total) ? NULL : GC_malloc_uncollectable(total);
}

static void *resize_uncollectable(void *memory, size_t bytes) {
    return memory ? GC_realloc(memory, bytes) : GC_malloc_uncollectable(bytes);
}

static void notify_cleanups(void) {
    uv_async_send(&cleanups_ready);
}

static void run_cleanups(uv_async_t *handle) {
    (void)handle;
    gc_cleanup_run_ready();
}

static void keep_house(uv_timer_t *timer) {
    uv_timer_start(timer, keep_house, gc_housekeep(), 0);
}

static void serve_collector(uv_loop_t *loop) {
    uv_async_init(loop, &cleanups_ready, run_cleanups);
    gc_cleanup_set_notifier(notify_cleanups);
    uv_timer_init(loop, &housekeeping);
    uv_timer_start(&housekeeping, keep_house, 0, 0);
}

void rts_init(int *argc, char **argv) {
    const char *program = *argc > 0 ? argv[0] : "";
    open_closed_streams();
    struct rts_options options = rts_options_parse(argc, argv);
    rts_init_stacks();
    rts_crash_install(program, options.on_crash);
    gc_init();
    // libuv's tables must be scanned: they may hold the only pointer to an idle connection.
    uv_replace_allocator(GC_malloc_uncollectable, resize_uncollectable, uncollectable_array,
                         GC_free);

    raise_open_file_limit();
    rts_trace_steps = options.trace_steps;
    rts_meters_init();
    rts_workers_create(options.workers, options.cpus);
    serve_collector(rts_loop());
    atexit(start_exit_timeout);
    rts_init_exit(); // Its exit handler runs before the one above, whose flush may block.
    rts_install_signal_handlers();
    rts_extension.start(program);
}

int rts_run(void) {
    atomic_store(&started, true);
    rts_workers_run();
    rts_restore_terminal();
    rts_extension.stop();
    return rts_get_exit_status();
}
