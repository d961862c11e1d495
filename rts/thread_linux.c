// Threads on Linux.
#include "rts/thread.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "rts/base.h"

void rts_thread_set_name(const char *name) {
    prctl(PR_SET_NAME, name);
}

uint64_t rts_thread_cpu_ns(pthread_t thread) {
    clockid_t clock;
    return pthread_getcpuclockid(thread, &clock) ? 0 : gc_clock_ns(clock);
}

size_t rts_thread_get_main_stack_bytes(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur == RLIM_INFINITY ? 0 : limit.rlim_cur;
}

// glibc's default is `ulimit -s`, which may exceed the address space.
void rts_thread_limit_default_stack(size_t max_bytes) {
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes))
        return;
    size_t default_bytes = 0;
    pthread_attr_getstacksize(&attributes, &default_bytes);
    // glibc rounds a limit near SIZE_MAX up to a page boundary, which wraps around to 0.
    if (default_bytes == 0 || default_bytes > max_bytes) {
        pthread_attr_setstacksize(&attributes, max_bytes);
        pthread_setattr_default_np(&attributes);
    }
    pthread_attr_destroy(&attributes);
}

void rts_thread_allow_debugger(void) {
    // Under Yama, this admits the process's descendants and nobody else.
    prctl(PR_SET_PTRACER, getpid(), 0, 0, 0);
}
