// The collector's own threads.
#include "gc/service.h"

#include <signal.h>

#include "gc/bdwgc.h"

int gc_service_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                     bool registered) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    // Both are -1 on a system that stops threads without signals.
    if (GC_get_suspend_signal() > 0) {
        sigdelset(&blocked, GC_get_suspend_signal());
        sigdelset(&blocked, GC_get_thr_restart_signal());
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = registered ? GC_pthread_create(thread, &attributes, run, argument)
                           : pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        gc_service_set_name(*thread, name);
    return error;
}
