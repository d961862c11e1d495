// Names and places the collector's threads on Linux.
#include <sched.h>
#include <unistd.h>

#include "gc/service.h"

void gc_service_set_name(pthread_t thread, const char *name) {
    pthread_setname_np(thread, name);
}

void gc_service_steer_away(pthread_t thread) {
    cpu_set_t allowed;
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR(cpu, &allowed);
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

void gc_service_end_steering(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
