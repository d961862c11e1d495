// The runtime's log and its fatal errors.
#include "rts/logging.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "acton_rts.h"

// Written by rts_log_open(), before any thread starts.
static enum rts_log_level lowest_on_stderr = RTS_LOG_NOTHING;
static FILE *log_file;

void rts_log_open(enum rts_log_level stderr_level, const char *path) {
    lowest_on_stderr = stderr_level;
    if (path && !(log_file = fopen(path, "we")))
        rts_fatal(NULL, "Cannot open the log file %s: %s.", path, strerror(errno));
}

static void write_line(FILE *stream, enum rts_log_level level, const char *file, int line,
                       const char *format, va_list arguments) {
    static const char *const names[] = {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
    struct timespec now;
    struct tm local;
    char date[sizeof "-2147483648-01-01 00:00:00"];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%F %T", localtime_r(&now.tv_sec, &local));
    const char *slash = strrchr(file, '/');

    flockfile(stream);
    fprintf(stream, "%s.%06ld %-5s %s:%d: RTS %d: ", date, now.tv_nsec / 1000, names[level],
            slash ? slash + 1 : file, line, rts_worker_id());
    va_list copy;
    va_copy(copy, arguments);
    vfprintf(stream, format, copy);
    va_end(copy);
    fputc('\n', stream);
    fflush(stream);
    funlockfile(stream);
}

void rts_log_list(enum rts_log_level level, const char *file, int line, const char *format,
                  va_list arguments) {
    if (level >= lowest_on_stderr)
        write_line(stderr, level, file, line, format, arguments);
    if (log_file)
        write_line(log_file, level, file, line, format, arguments);
}

void rts_log_at(enum rts_log_level level, const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rts_log_list(level, file, line, format, arguments);
    va_end(arguments);
}

void rts_fatal(const char *hint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ERROR: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    if (hint)
        fprintf(stderr, "HINT: %s\n", hint);
    exit(1);
}
