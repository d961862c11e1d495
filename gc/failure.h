// The ways in which the collector ends the program.
#pragma once

#include <stddef.h>

// Prints an error and exits with status 1. It takes no lock, so the world may be stopped.
_Noreturn void gc_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// As gc_fail(), with the exit status `status`.
_Noreturn void gc_fail_with_status(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Sets a function that runs just before any of these exits, which skip atexit() handlers. It must
// take no lock.
void gc_set_exit_handler(void (*handler)(void));

// Prints a warning, as gc_fail() prints an error.
void gc_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Takes the place of BDWGC's abort while it starts. `reason` is NULL if it has printed one.
_Noreturn void gc_fail_to_start(const char *reason);

// Reports that an object of `bytes` could not be had, and exits. Not under the allocator's lock.
_Noreturn void gc_fail_out_of_memory(size_t bytes);
