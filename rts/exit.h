// What every exit does, however it comes about: restoring the terminal and terminating the
// language's child processes. All but rts_init_exit() are safe in a signal handler.
#pragma once

#include <sys/types.h>

// Saves the terminal's settings, and attaches the cleanup to exit() and to the collector's fatal
// errors. On the main thread, before the workers start.
void rts_init_exit(void);

// Restores the settings of the terminal on stdin, if the program has changed them and runs in the
// foreground.
void rts_restore_terminal(void);

// Cleans up and exits with `status`, without running exit handlers or flushing streams.
_Noreturn void rts_exit_immediately(int status);

// Cleans up and terminates the process by the default action of `signal`.
_Noreturn void rts_exit_by_signal(int signal);

// As rts_exit_by_signal(), for the handler of a crash. The signal is delivered when the handler
// returns, so that a core dump has the registers of the faulting instruction.
void rts_exit_after_handler(int signal);

// Commits the process to terminating by `signal` after a report, at the latest in
// `timeout_seconds`. A later call replaces both values. Uses SIGALRM.
void rts_schedule_exit_by_signal(int signal, unsigned timeout_seconds);

// Sets a child process of the runtime's own that gets SIGTERM at exit, or none if `child` is 0.
void rts_set_debugger_process(pid_t child);

// The signal of rts_schedule_exit_by_signal(), or 0.
int rts_get_scheduled_exit_signal(void);
