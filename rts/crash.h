// Reports a crash: the signal, the actor that was running, and a backtrace.
#pragma once

enum rts_crash_action { RTS_CRASH_SILENTLY, RTS_CRASH_WITH_BACKTRACE, RTS_CRASH_INTO_DEBUGGER };

// On the main thread, which it also prepares.
void rts_crash_install(const char *program, enum rts_crash_action action);

// Gives the calling thread a stack for the handler, so that it can report a stack overflow.
void rts_crash_prepare_thread(void);
