// Handles the signals that ask a program to end or to print its dump.
#include "rts/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "rts/dump.h"
#include "rts/exit.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "rts/runtime.h"
#include "rts/thread.h"

// The dump needs the allocator's lock, a walk of the heap and a reader on stderr.
#define DUMP_TIMEOUT_SECONDS 5

// Any of these signals cuts short a crash report, or the dump before an exit.
static void exit_if_scheduled(void) {
    int scheduled_signal = rts_get_scheduled_exit_signal();
    if (scheduled_signal)
        rts_exit_by_signal(scheduled_signal);
}

static void handle_stop_signal(int signal) {
    (void)signal;
    int saved_errno = errno;
    exit_if_scheduled();
    if (rts_is_stopping())
        rts_exit_immediately(rts_get_exit_status());
    rts_stop(0);
    errno = saved_errno;
}

static void handle_sighup(int signal) {
    exit_if_scheduled();
    rts_exit_by_signal(signal);
}

static void handle_sigquit(int signal) {
    int saved_errno = errno;
    exit_if_scheduled();
    if (rts_language.process.sigquit_terminates) {
        rts_restore_terminal();
        rts_schedule_exit_by_signal(signal, DUMP_TIMEOUT_SECONDS);
    }
    rts_dump_request();
    errno = saved_errno;
}

static void install_handler(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    if (sigaction(signal, &action, NULL))
        rts_fatal(NULL, "Cannot handle signal %d: %s.", signal, strerror(errno));
}

// False if the signal is ignored, as under nohup, or if the program has installed a handler.
static bool has_default_action(int signal) {
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

void rts_install_signal_handlers(void) {
    install_handler(SIGINT, handle_stop_signal);
    install_handler(SIGTERM, handle_stop_signal);
    install_handler(SIGPIPE, SIG_IGN);
    if (has_default_action(SIGHUP))
        install_handler(SIGHUP, handle_sighup);
    if (!rts_language.process.sigquit_terminates || has_default_action(SIGQUIT))
        install_handler(SIGQUIT, handle_sigquit);

    // The dump's timeout must arrive even if the parent process had blocked SIGALRM.
    if (rts_language.process.sigquit_terminates)
        rts_unblock_signal(SIGALRM);
}
