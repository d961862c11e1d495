// The watch: a thread that runs no actor, so that no step can hold it up. It fires the timers that
// no worker has, and while any worker is awake it checks once a tick that none keeps actors
// waiting. With no timer and no worker awake, it sleeps. A build without threads has none.
#pragma once

#include <stdint.h>

// In this order: before the workers start, after they have started, and before they are joined.
void rts_watch_init(void);
void rts_watch_start(void);
void rts_watch_join(void);

// By each worker, after its last step. The watch stays for the last, to say what holds up an exit.
void rts_watch_leave(void);

// After a timer with this deadline has become the next one. Any thread.
void rts_watch_timer(uint64_t deadline_ns);

// After adding to the count of awake workers. Any thread.
void rts_watch_workers(void);
