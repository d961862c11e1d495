// A program for test_process_rules.py, which sets every member of struct rts_process_rules. Its
// first argument selects what its only step does; it prints the other arguments.
#define GC_THREADS 1
#include <gc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <uv.h>

#include "acton_rts.h"
#include "gc/alloc.h"
#include "gc/arithmetic.h"
#include "gc/collector.h"
#include "gc/failure.h"
#include "rts/flags.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "rts/stacks.h"

#define STOP_STATUS 3

static const char *mode = "";
static const char *extra_flag_value;
static bool terminal_changed;
static int *volatile null_pointer;

static bool is_mode(const char *name) {
    return strcmp(mode, name) == 0;
}

static void report_termination(void) {
    static const char line[] = "children terminated\n";
    (void)!write(STDOUT_FILENO, line, strlen(line));
}

static void print_extra_flag(void) {
    if (extra_flag_value)
        puts("extra flag");
}

static void disable_echo(void) {
    struct termios terminal;
    if (tcgetattr(STDIN_FILENO, &terminal))
        return;
    terminal_changed = !is_mode("undeclared-terminal-change");
    terminal.c_lflag &= ~(tcflag_t)ECHO;
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
}

__attribute__((no_sanitize("undefined"))) static void *store_through_null(void *unused) {
    *null_pointer = 1;
    return unused;
}

static void *block_forever(void *unused) {
    puts("ready");
    for (;;)
        pause();
    return unused;
}

static void block_pool_thread(uv_work_t *request) {
    (void)request;
    for (;;)
        pause();
}

static void print_stack_sizes(void) {
    size_t actual_bytes = 0;
#ifdef __APPLE__
    actual_bytes = pthread_get_stacksize_np(pthread_self());
#else
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &actual_bytes);
    pthread_attr_destroy(&attributes);
#endif
    printf("%zu %zu\n", (size_t)(actual_bytes / GC_MIB),
           (size_t)(rts_get_stack_bytes(rts_worker_id()) / GC_MIB));
}

static void stop_runtime(uv_work_t *request, int status) {
    (void)request;
    rts_stop(status ? EXIT_FAILURE : STOP_STATUS);
}

static void do_no_work(uv_work_t *request) {
    (void)request;
}

static void exit_in_forked_child(void) {
    pid_t child = fork();
    if (child == 0)
        gc_fail_with_status(0, "Child of a fork.");
    waitpid(child, NULL, 0);
}

static void run_exit_mode(void) {
    if (is_mode("exit"))
        exit(STOP_STATUS);
    if (is_mode("fatal"))
        rts_fatal(NULL, "Fatal error.");
    if (is_mode("collector-error"))
        gc_fail_with_status(70, "Collector error %d.", 1);
    if (is_mode("out-of-memory"))
        gc_alloc_atomic(SIZE_MAX / 2);
    if (is_mode("unchecked-allocation") || is_mode("abort-after-failed-allocation"))
        null_pointer = gc_try_alloc(SIZE_MAX / 2, GC_KIND_ATOMIC);
    if (is_mode("abort") || is_mode("abort-after-failed-allocation"))
        abort();
    if (is_mode("segfault") || is_mode("unchecked-allocation"))
        store_through_null(NULL);
    if (is_mode("segfault-with-lock"))
        GC_call_with_alloc_lock(store_through_null, NULL);
    if (is_mode("second-sigterm") || is_mode("second-sigint")) {
        raise(SIGTERM);
        raise(is_mode("second-sigint") ? SIGINT : SIGTERM);
    }
    if (is_mode("sighup"))
        raise(SIGHUP);
    if (is_mode("sigquit") || is_mode("ignored-signals"))
        raise(SIGQUIT);
    if (is_mode("ignored-signals"))
        raise(SIGHUP);
}

RTS_STEP(run_mode) {
    static uv_work_t request;
    disable_echo();
    run_exit_mode();
    if (is_mode("fork"))
        exit_in_forked_child();
    if (is_mode("block"))
        block_forever(NULL);
    if (is_mode("block-with-lock"))
        GC_call_with_alloc_lock(block_forever, NULL);
    if (is_mode("exit-timeout"))
        uv_queue_work(rts_loop(), &request, block_pool_thread, NULL);
    if (is_mode("stacks")) {
        print_stack_sizes();
        gc_collect();
        uv_queue_work(rts_loop(), &request, do_no_work, stop_runtime);
        return rts_done(NULL);
    }
    rts_stop(STOP_STATUS);
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    static const struct rts_flag flags[] = {
        {"rts-extra", NULL, "A flag of the language", &extra_flag_value},
        {0},
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    rts_language.process = (struct rts_process_rules){
        .flags = flags,
        .apply_flags = print_extra_flag,
        .lenient_flags = true,
        .min_stack_bytes = 16 * GC_MIB,
        .max_stack_bytes = 64 * GC_MIB,
        .terminate_children = report_termination,
        .terminal_changed = &terminal_changed,
        .sigquit_terminates = true,
        .debugger_keeps_signal = true,
    };
    rts_init(&argc, argv);
    gc_set_out_of_memory(gc_collect); // As Acton's census does, in its part of the report.
    mode = argc > 1 ? argv[1] : "";
    for (int i = 2; i < argc; i++)
        puts(argv[i]);
    static const struct rts_class probe = {.name = "Probe"};
    rts_send(rts_actor_new(&probe, sizeof(struct rts_actor)),
             RTS_CONT(run_mode, struct rts_cont, 0));
    return rts_run();
}
