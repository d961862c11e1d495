// The ways in which the collector ends the program.
#include "gc/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "gc/arithmetic.h"
#include "gc/bdwgc.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/info.h"
#include "gc/memory_limit.h"

static void (*_Atomic extend_report)(void);
static void (*_Atomic exit_handler)(void);

void gc_set_exit_handler(void (*handler)(void)) {
    exit_handler = handler;
}

static _Noreturn void exit_process(int status) {
    void (*handler)(void) = exit_handler;
    if (handler != NULL)
        handler();
    _exit(status);
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *label, const char *format,
                                                             va_list arguments) {
    char line[1024];
    size_t length = (size_t)snprintf(line, sizeof line, "%s: ", label);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    line[length++] = '\n';
    (void)!write(STDERR_FILENO, line, length);
}

void gc_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("ERROR", format, arguments);
    va_end(arguments);
    exit_process(1);
}

void gc_fail_with_status(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("ERROR", format, arguments);
    va_end(arguments);
    exit_process(status);
}

void gc_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("WARNING", format, arguments);
    va_end(arguments);
}

void gc_fail_to_start(const char *reason) {
    gc_fail("Cannot start the collector: %s: %s.",
            reason != NULL ? reason : "No memory for its heap", strerror(errno));
}

void gc_set_out_of_memory(void (*report)(void)) {
    extend_report = report;
}

static double mib(uint64_t bytes) {
    return (double)bytes / (double)GC_MIB;
}

static void print_report(size_t bytes) {
    struct gc_info info = gc_get_info();
    uint64_t process_cpu_ns = gc_max(gc_clock_ns(CLOCK_PROCESS_CPUTIME_ID), 1);
    fprintf(stderr, "ERROR: Out of memory: cannot allocate %zu bytes.\n", bytes);
    fprintf(stderr, "  Live data:    %.1f MiB, in a heap of %.1f MiB\n", mib(info.live_bytes),
            mib(info.heap_size - info.unmapped_bytes));
    fprintf(stderr, "  Memory limit: %.1f MiB, from %s\n", mib(info.memory_limit),
            gc_memory_limit.source);
    if (GC_max_heapsize != 0)
        fprintf(stderr, "  Heap limit:   %.1f MiB, from GC_MAXIMUM_HEAP_SIZE\n",
                mib(GC_max_heapsize));
    if (gc_address_space_limit() != 0)
        fprintf(stderr, "  Address space: %.1f MiB, from ulimit -v\n",
                mib(gc_address_space_limit()));
    fprintf(stderr, "  Collector:    %" PRIu64 "%% of CPU time, in %" PRIu64 " collections\n",
            gc_scale(info.gc_cpu_ns, 100, process_cpu_ns), info.collections);
}

void gc_fail_out_of_memory(size_t bytes) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    static _Thread_local bool reporting;
    if (!reporting) {
        // One report: other threads that run out wait for the exit.
        if (atomic_flag_test_and_set(&reported))
            for (;;)
                pause();
        reporting = true;
        fflush(stdout);
        print_report(bytes);
        void (*extend)(void) = extend_report;
        if (extend != NULL)
            extend();
    }
    exit_process(1);
}
