// Where the program stands between rts_init() and its exit.
#pragma once

#include <stdbool.h>

// Whether rts_run() has been called and rts_stop() has not.
bool rts_is_running(void);

// Whether rts_stop() has been called. Safe in a signal handler.
bool rts_is_stopping(void);

// The status given to the first rts_stop(), or 1 before that call. Safe in a signal handler.
int rts_get_exit_status(void);
