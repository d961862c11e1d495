// The collector's own threads.
#pragma once

#include <pthread.h>
#include <stdbool.h>

// Starts a detached thread that takes none of the program's signals. Only a `registered` one may
// collect. Results are those of pthread_create().
int gc_service_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                     bool registered);

// The rest is in a file for each system.

// Names a thread for debuggers and `top`, if the system lets another thread do that.
void gc_service_set_name(pthread_t thread, const char *name);

// Keeps a thread that is about to be woken off the caller's CPU. In a virtual machine Linux tends
// to wake it there although another CPU is idle, and the two then take turns for milliseconds.
void gc_service_steer_away(pthread_t thread);

// Lets the calling thread run on all CPUs again.
void gc_service_end_steering(void);
