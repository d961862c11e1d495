// startup_main N: starts the runtime and runs a step on each worker, while the Nth system call
// fails. Prints that call's number and error; nothing if there were fewer calls.
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acton_rts.h"

#define STATUS_SKIPPED 77

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static atomic_int listener = -1;
static atomic_bool started;
static long calls_left;

static bool is_eventfd(int descriptor) {
    char path[64], target[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, "[eventfd]");
}

// What the call returns when resources run out or a sandbox forbids it. 0 for those that fail only
// on bad arguments, such as those on an eventfd, and for the write of the error message.
static int error_for(const struct seccomp_data *call) {
    switch (call->nr) {
    case SYS_exit:
    case SYS_exit_group:
    case SYS_futex:
    case SYS_getpid:
    case SYS_gettid:
    case SYS_tgkill:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
    case SYS_rt_sigsuspend:
    case SYS_clock_gettime:
    case SYS_close:
#ifdef SYS_rseq
    case SYS_rseq: // glibc has seen it work on the main thread, before any of our code.
#endif
        return 0;
    case SYS_read:
    case SYS_write:
        return call->args[0] == STDERR_FILENO || is_eventfd((int)call->args[0]) ? 0 : ENOMEM;
    case SYS_epoll_pwait:
        return EINTR;
    case SYS_brk: // Its failure is the old address, which an error number would not be.
        return 0;
    case SYS_mmap:
    case SYS_mprotect:
    case SYS_munmap:
    case SYS_madvise:
        return ENOMEM;
    case SYS_clone:
    case SYS_clone3:
        return EAGAIN;
    case SYS_epoll_ctl:
        return ENOSPC;
    case SYS_openat:
    case SYS_pipe2:
    case SYS_eventfd2:
    case SYS_epoll_create1:
    case SYS_socket:
        return ENFILE;
    default:
        return EPERM;
    }
}

// Started before the filter, so that its own calls are free.
static void *answer_calls(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    while (listener < 0)
        sched_yield();
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
            continue;
        struct seccomp_notif_resp answer = {call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        int error = started ? 0 : error_for(&call.data);
        if (error && --calls_left == 0) {
            answer = (struct seccomp_notif_resp){call.id, .error = -error};
            char line[64]; // The caller may hold the locks of stdio and malloc.
            int length = snprintf(line, sizeof line, "%d %d\n", call.data.nr, error);
            (void)!write(STDOUT_FILENO, line, (size_t)length);
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

static bool intercept_calls(long failing) {
    calls_left = failing;
    struct sock_filter notify = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer_calls, NULL) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return false;
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &(struct sock_fprog){1, &notify});
    return listener >= 0;
}

RTS_STEP(visit) {
    if (rts_pin(rts_worker_id() + 1))
        return rts_continue(closure, NULL);
    started = true;
    rts_stop(0);
    return rts_done(NULL);
}

RTS_STEP(begin) {
    rts_pin(0);
    return rts_continue(RTS_CONT(visit, struct rts_cont, 0), NULL);
}

int main(int argc, char **argv) {
    static const struct rts_class visitor = {.name = "Visitor"};
    if (argc < 2 || !intercept_calls(strtol(argv[1], NULL, 10)))
        return STATUS_SKIPPED;
    rts_init(&argc, argv);
    rts_send(rts_actor_new(&visitor, sizeof(struct rts_actor)),
             RTS_CONT(begin, struct rts_cont, 0));
    return rts_run();
}
#else
int main(void) {
    return STATUS_SKIPPED;
}
#endif
