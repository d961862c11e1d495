// measure SECONDS PROGRAM [ARGUMENT...]: runs a program, and ends it after SECONDS. The last line
// of standard error gives its wall and CPU time in microseconds and its peak RSS in KiB.
//
// A child's peak RSS starts at its parent's size, so the parent has to be as small as this.
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/argument.h"

#define USAGE "SECONDS PROGRAM [ARGUMENT...]"

#ifdef __APPLE__
#define MAXRSS_UNITS_PER_KIB 1024
#else
#define MAXRSS_UNITS_PER_KIB 1
#endif

static pid_t child; // Written before the alarm is set.

static void end_child(int signal_number) {
    (void)signal_number;
    kill(child, SIGKILL);
}

static long long now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static long long to_us(struct timeval time) {
    return time.tv_sec * 1000000LL + time.tv_usec;
}

int main(int argc, char **argv) {
    long limit_s = bench_argument(argc < 3 ? 0 : argc, argv, 1, INT_MAX, USAGE);
    long long start_us = now_us();
    child = fork();
    if (child == 0)
        execvp(argv[2], argv + 2);
    if (child <= 0) {
        perror(argv[2]);
        return 127;
    }
    (void)signal(SIGALRM, end_child);
    alarm((unsigned)limit_s);

    int status = 0;
    struct rusage usage;
    while (wait4(child, &status, 0, &usage) < 0) {
        if (errno != EINTR) {
            perror("wait4");
            return 127;
        }
    }
    (void)fprintf(stderr, "\n%lld %lld %ld\n", now_us() - start_us,
                  to_us(usage.ru_utime) + to_us(usage.ru_stime),
                  usage.ru_maxrss / MAXRSS_UNITS_PER_KIB);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
