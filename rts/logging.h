// The runtime's log, which is silent unless a flag asks for it, and its fatal errors.
#pragma once

#include <stdarg.h>

enum rts_log_level {
    RTS_LOG_TRACE,
    RTS_LOG_DEBUG,
    RTS_LOG_INFO,
    RTS_LOG_WARN,
    RTS_LOG_ERROR,
    RTS_LOG_FATAL,
    RTS_LOG_NOTHING
};

// Any thread: rts_log(RTS_LOG_INFO, "Using %d worker threads", count).
#define rts_log(level, ...) rts_log_at(level, __FILE__, __LINE__, __VA_ARGS__)

void rts_log_at(enum rts_log_level level, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void rts_log_list(enum rts_log_level level, const char *file, int line, const char *format,
                  va_list arguments) __attribute__((format(printf, 4, 0)));

// Sends `stderr_level` and above to stderr, and everything to `path` unless that is NULL.
void rts_log_open(enum rts_log_level stderr_level, const char *path);

// Prints "ERROR: " and the text on stderr, then "HINT: " and `hint` unless NULL, and exits with 1.
_Noreturn void rts_fatal(const char *hint, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
