// Starts and ends the exporters' threads. They are told to finish, and say that they have, through
// pipes, because poll() can wait for those beside sockets and on the monotonic clock.
#include "telemetry/exporter.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "gc/failure.h"
#include "rts/logging.h"
#include "rts/thread.h"
#include "telemetry/arena.h"
#include "telemetry/deadline.h"

#ifdef __APPLE__
#include <xlocale.h>
#endif

// musl's default is too small for a TLS handshake, and glibc takes the program's thread-local
// variables out of this, of which an Acton Debug build has over half a mebibyte.
#define STACK_BYTES ((size_t)8 << 20)

enum { READ_END, WRITE_END };

struct exporter {
    struct exporter *next;
    const char *flag;
    void (*run)(void *);
    void *argument;
    pthread_t thread;
    int finished[2]; // The thread writes a byte as its last act.
};

// Written by the main thread.
static struct arena lasting;
static struct exporter *exporters;
static int stop_pipe[2];

static void signal_pipe(const int ends[2]) {
    if (write(ends[WRITE_END], "", 1) != 1)
        gc_warn("Cannot reach a telemetry thread: %s", strerror(errno));
}

static bool wait_for_pipe(const int ends[2], uint64_t deadline_ns) {
    struct pollfd readable = {.fd = ends[READ_END], .events = POLLIN};
    do {
        if (poll(&readable, 1, telemetry_poll_ms(deadline_ns)) > 0)
            return true;
    } while (gc_now_ns() < deadline_ns);
    return false;
}

static void *run_exporter(void *argument) {
    struct exporter *exporter = argument;
    rts_thread_set_name("telemetry");
    // Whatever locale the program chose, our numbers have a decimal point.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    exporter->run(exporter->argument);
    uselocale(before);
    if (plain)
        freelocale(plain);
    signal_pipe(exporter->finished);
    return NULL;
}

// The thread blocks all signals: they are for the program, and a closed socket must not kill it.
static int create_thread(struct exporter *exporter) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&exporter->thread, &attributes, run_exporter, exporter);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

void telemetry_exporter_start(const char *flag, void (*run)(void *), void *argument) {
    struct exporter *exporter = TELEMETRY_NEW(&lasting, struct exporter, 1);
    *exporter =
        (struct exporter){.next = exporters, .flag = flag, .run = run, .argument = argument};
    int error = exporters ? 0 : -uv_pipe(stop_pipe, 0, 0);
    if (error == 0)
        error = -uv_pipe(exporter->finished, 0, 0);
    if (error == 0)
        error = create_thread(exporter);
    if (error != 0)
        rts_fatal(NULL, "Cannot start a thread for %s: %s", flag, strerror(error));
    exporters = exporter;
}

void telemetry_exporters_stop(void) {
    if (!exporters)
        return;
    signal_pipe(stop_pipe);
    uint64_t deadline_ns = gc_now_ns() + EXPORTER_EXIT_SECONDS * GC_SECOND;
    for (struct exporter *exporter = exporters; exporter; exporter = exporter->next) {
        if (wait_for_pipe(exporter->finished, deadline_ns)) {
            pthread_join(exporter->thread, NULL);
        } else {
            pthread_detach(exporter->thread);
            gc_warn("Exiting without the last export for %s, which took over %d s", exporter->flag,
                    EXPORTER_EXIT_SECONDS);
        }
    }
}

int telemetry_stop_descriptor(void) {
    return stop_pipe[READ_END];
}

bool telemetry_sleep_until(uint64_t deadline_ns) {
    return !wait_for_pipe(stop_pipe, deadline_ns);
}

void telemetry_repeat(uint64_t period_ns, void (*export)(void *, bool last), void *argument) {
    uint64_t due_ns = gc_now_ns();
    do {
        export(argument, false);
        due_ns += ((gc_now_ns() - due_ns) / period_ns + 1) * period_ns;
    } while (telemetry_sleep_until(due_ns));
    export(argument, true);
}
