// Threads on macOS.
#include "rts/thread.h"

#include <mach/mach.h>

#include "rts/base.h"

void rts_thread_set_name(const char *name) {
    pthread_setname_np(name);
}

static uint64_t to_ns(time_value_t time) {
    return (uint64_t)time.seconds * GC_SECOND + (uint64_t)time.microseconds * GC_MICROSECOND;
}

uint64_t rts_thread_cpu_ns(pthread_t thread) {
    thread_basic_info_data_t info;
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    if (thread_info(pthread_mach_thread_np(thread), THREAD_BASIC_INFO, (thread_info_t)&info,
                    &count) != KERN_SUCCESS)
        return 0;
    return to_ns(info.user_time) + to_ns(info.system_time);
}

size_t rts_thread_get_main_stack_bytes(void) {
    return pthread_get_stacksize_np(pthread_self());
}

void rts_thread_limit_default_stack(size_t max_bytes) {
    (void)max_bytes; // The default is 512 KiB, whatever `ulimit -s` is.
}

void rts_thread_allow_debugger(void) {
    // The program's entitlements decide, and a process cannot change them.
}
