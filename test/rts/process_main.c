// A program for test_process_defaults.py. Its first argument is a mode; it prints the others.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

#include "acton_rts.h"

static const char *mode = "";

static bool in_mode(const char *name) {
    return !strcmp(mode, name);
}

static int recurse(volatile char *previous) {
    volatile char frame[1024] = {*previous};
    return *previous ? 0 : recurse(frame) + frame[1];
}

RTS_STEP(act) {
    if (in_mode("abort"))
        abort();
    if (in_mode("overflow"))
        recurse(&(char){0});
    if (in_mode("raw") || in_mode("raw-sighup")) {
        struct termios terminal;
        if (tcgetattr(STDIN_FILENO, &terminal))
            abort();
        terminal.c_lflag &= ~(tcflag_t)ECHO;
        if (tcsetattr(STDIN_FILENO, TCSANOW, &terminal))
            abort();
    }
    if (in_mode("raw-sighup"))
        raise(SIGHUP);
    if (in_mode("signal") || in_mode("signal-twice")) {
        raise(SIGPIPE);
        raise(SIGINT);
        if (in_mode("signal-twice"))
            raise(SIGTERM);
        puts("the step finished");
    }
    rts_stop(3);
    return rts_done(NULL);
}

int main(int argc, char **argv) {
    signal(SIGHUP, SIG_DFL); // The tests may run under nohup.
    rts_init(&argc, argv);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    mode = argc > 1 ? argv[1] : "";
    if (in_mode("workers"))
        printf("%d\n", rts_worker_count());
    if (in_mode("files"))
        printf("%llu\n", (unsigned long long)files.rlim_cur);
    for (int i = 2; argc > 1 && argv[i]; i++)
        puts(argv[i]);
    static const struct rts_class probe = {.name = "Probe"};
    rts_send(rts_actor_new(&probe, sizeof(struct rts_actor)), RTS_CONT(act, struct rts_cont, 0));
    return rts_run();
}
