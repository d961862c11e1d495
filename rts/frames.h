// A backtrace that needs no debugger, which containers seldom have.
#pragma once

#include <stdint.h>

// Stores addresses in the program's file, innermost first, of the code that a signal interrupted.
// Returns how many. `context` is the handler's third argument. Safe in a signal handler.
int rts_frames_find(const void *context, uintptr_t *addresses, int most);
