// Lets one worker hold all others between their steps.
#include "rts/pause.h"

#include "rts/runtime.h"

// A signal handler can stop the runtime but cannot signal a condition, so waits look again.
#define RECHECK_NS (10 * GC_MILLISECOND)

struct rts_worker *_Atomic rts_pause_owner;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int waiting_workers; // Under the lock.

static void wait_for_change(void) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t nanoseconds = (uint64_t)until.tv_nsec + RECHECK_NS;
    until.tv_sec += (time_t)(nanoseconds / GC_SECOND);
    until.tv_nsec = (long)(nanoseconds % GC_SECOND);
    pthread_cond_timedwait(&changed, &lock, &until);
}

void rts_pause_wait(struct rts_worker *worker) {
    if (!rts_pause_is_wanted(worker))
        return;
    pthread_mutex_lock(&lock);
    if (++waiting_workers == rts_workers.count)
        pthread_cond_broadcast(&changed);
    while (rts_pause_is_wanted(worker) && !rts_is_stopping())
        wait_for_change();
    waiting_workers--;
    pthread_mutex_unlock(&lock);
}

bool rts_pause_begin(void) {
    if (!RTS_CFG_THREADS)
        return true;
    if (!rts_this_worker || !rts_is_running())
        return false;
    pthread_mutex_lock(&lock);
    bool granted = !rts_peek(&rts_pause_owner);
    if (granted) {
        atomic_store(&rts_pause_owner, rts_this_worker);
        rts_workers_interrupt();
        while (waiting_workers < rts_workers.count && !rts_is_stopping())
            wait_for_change();
        if (rts_is_stopping()) {
            atomic_store(&rts_pause_owner, NULL);
            granted = false;
        }
    }
    pthread_mutex_unlock(&lock);
    return granted;
}

void rts_pause_end(void) {
    pthread_mutex_lock(&lock);
    if (rts_peek(&rts_pause_owner) == rts_this_worker) {
        atomic_store(&rts_pause_owner, NULL);
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}
