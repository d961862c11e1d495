// Threads that run beside the workers until the program ends, and never touch the heap.
#pragma once

#include <pthread.h>
#include <string.h>

#include "rts/logging.h"

// glibc takes the thread-local variables out of this, and a Debug build has many.
#define DB_STACK_BYTES ((size_t)8 << 20)

static inline void db_start_thread(void *(*run)(void *unused)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, DB_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(&(pthread_t){0}, &attributes, run, NULL);
    if (error)
        rts_fatal(NULL, "Cannot start a thread for the database: %s.", strerror(error));
    pthread_attr_destroy(&attributes);
}
