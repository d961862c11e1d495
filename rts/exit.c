// What every exit does, however it comes about.
#include "rts/exit.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "gc/failure.h"
#include "rts/language.h"
#include "rts/thread.h"

// Written by rts_init_exit().
static pid_t process_id;
static struct termios initial_terminal;
static bool has_terminal;

// Written by any thread, also in signal handlers.
static atomic_bool children_terminated;
static atomic_int scheduled_signal;
static _Atomic pid_t debugger_process;

// The terminal and the children do not belong to the child of a fork().
static bool is_original_process(void) {
    return getpid() == process_id;
}

// A background process that sets the terminal is stopped by SIGTTOU, or disturbs the foreground
// job. A terminal that is not the controlling one has no foreground group for this process.
static bool is_in_background(void) {
    pid_t foreground_group = tcgetpgrp(STDIN_FILENO);
    return foreground_group >= 0 && foreground_group != getpgrp();
}

static bool has_program_changed_terminal(void) {
    if (rts_language.process.terminal_changed)
        return *rts_language.process.terminal_changed;
    struct termios current = initial_terminal;
    return tcgetattr(STDIN_FILENO, &current) == 0 &&
           (current.c_iflag != initial_terminal.c_iflag ||
            current.c_oflag != initial_terminal.c_oflag ||
            current.c_cflag != initial_terminal.c_cflag ||
            current.c_lflag != initial_terminal.c_lflag ||
            memcmp(current.c_cc, initial_terminal.c_cc, sizeof current.c_cc) != 0);
}

void rts_restore_terminal(void) {
    if (has_terminal && is_original_process() && has_program_changed_terminal() &&
        !is_in_background())
        tcsetattr(STDIN_FILENO, TCSANOW, &initial_terminal);
}

// Many programs take a second SIGTERM as an order to skip their own cleanup. The flag is set last,
// so that two concurrent exits may signal a child twice but cannot both omit it.
static void terminate_children_once(void) {
    if (rts_language.process.terminate_children && is_original_process() &&
        !atomic_load(&children_terminated)) {
        rts_language.process.terminate_children();
        atomic_store(&children_terminated, true);
    }
}

void rts_set_debugger_process(pid_t child) {
    atomic_store(&debugger_process, child);
}

static void clean_up_process(void) {
    rts_restore_terminal();
    terminate_children_once();
    pid_t debugger = atomic_load(&debugger_process);
    if (debugger)
        kill(debugger, SIGTERM);
}

void rts_exit_immediately(int status) {
    clean_up_process();
    _exit(status);
}

void rts_exit_after_handler(int signal) {
    clean_up_process();
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
}

void rts_exit_by_signal(int signal) {
    rts_exit_after_handler(signal);
    rts_unblock_signal(signal);
    _exit(128 + signal); // The first process of a PID namespace is immune to default actions.
}

int rts_get_scheduled_exit_signal(void) {
    return atomic_load(&scheduled_signal);
}

static void handle_report_timeout(int alarm_signal) {
    (void)alarm_signal;
    rts_exit_by_signal(rts_get_scheduled_exit_signal());
}

void rts_schedule_exit_by_signal(int signal, unsigned timeout_seconds) {
    atomic_store(&scheduled_signal, signal);
    struct sigaction action = {.sa_handler = handle_report_timeout, .sa_flags = SA_ONSTACK};
    sigaction(SIGALRM, &action, NULL);
    rts_unblock_signal(SIGALRM);
    alarm(timeout_seconds);
}

static void handle_normal_exit(void) {
    // The thread that writes the report ends the process, or else the timeout does.
    while (rts_get_scheduled_exit_signal() && is_original_process())
        pause();
    clean_up_process();
}

void rts_init_exit(void) {
    process_id = getpid();
    has_terminal = tcgetattr(STDIN_FILENO, &initial_terminal) == 0;
    gc_set_exit_handler(clean_up_process);
    atexit(handle_normal_exit);
}
