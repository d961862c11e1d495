// On macOS a thread can name only itself, and none can choose its CPUs.
#include "gc/service.h"

void gc_service_set_name(pthread_t thread, const char *name) {
    (void)thread, (void)name;
}

void gc_service_steer_away(pthread_t thread) {
    (void)thread;
}

void gc_service_end_steering(void) {}
