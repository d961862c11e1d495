// The sizes of the threads' stacks, which follow `ulimit -s` within the language's bounds.
#pragma once

#include <stddef.h>

// On the main thread, before any other thread starts.
void rts_init_stacks(void);

// The size of a worker's stack in bytes. For worker 0, the main thread, it is 0 if unlimited.
size_t rts_get_stack_bytes(int worker_id);
