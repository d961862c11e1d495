// What each system does its own way about threads.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

// Names the calling thread, for debuggers and `top`.
void rts_thread_set_name(const char *name);

// The CPU time that a thread has used.
uint64_t rts_thread_cpu_ns(pthread_t thread);

// The size to which the main thread's stack may grow, or 0 if unlimited. On the main thread.
size_t rts_thread_get_main_stack_bytes(void);

// Lowers to `max_bytes` the stack size of threads that are created without one, by any library.
void rts_thread_limit_default_stack(size_t max_bytes);

// Unblocks `signal` for the calling thread. Safe in a signal handler.
static inline void rts_unblock_signal(int signal) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

// Lets a child process attach a debugger to this one. Safe in a signal handler.
void rts_thread_allow_debugger(void);
