// The answer to SIGQUIT: what each worker runs, and which actors await which.
#pragma once

// Safe in a signal handler.
void rts_dump_request(void);

// Prints a dump if one was requested. By the watch, or without threads by the only worker.
void rts_dump_if_requested(void);
