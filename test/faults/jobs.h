// Pieces of I/O that check their own results. Each starts in a step, runs on that worker's loop,
// and calls `ended` there. A wrong result ends the program with an error.
#pragma once

#include <stdint.h>

#include "rts/logging.h"

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : rts_fatal(NULL, "%s:%d: %s is false", __FILE__, __LINE__, #condition))

// Runs a child process, whose exit status follows from `number`.
void job_run_child(uint32_t number, void (*ended)(void));

// Serves echoes on loopback.
void job_serve_echoes(int port);

// Connects, has up to 100 kB echoed into a collected buffer, and closes.
void job_echo(int port, uint32_t number, void (*ended)(void));

// Resolves an address and then a path, on libuv's thread pool. Neither leaves this machine.
void job_use_pool(uint32_t number, void (*ended)(void));
