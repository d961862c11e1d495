// Passes Acton's log calls on.
#include "rts/log.h"

#include "rts/logging.h"

_Static_assert((int)LOG_FATAL == (int)RTS_LOG_FATAL, "the levels are the same");

void log_log(int level, const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rts_log_list((enum rts_log_level)level, file, line, format, arguments);
    va_end(arguments);
}
