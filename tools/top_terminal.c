// Draws on the alternate screen, reads single keys, and puts the terminal back as it was.
#include "tools/top_terminal.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "telemetry/deadline.h"

// The alternate screen, the cursor and line wrapping.
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static struct termios settings_before;
static bool reads_keys;

// Safe in a signal handler.
static void leave(void) {
    if (reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &settings_before);
    ssize_t written = write(STDOUT_FILENO, LEAVE, sizeof LEAVE - 1);
    (void)written; // The terminal may be gone.
}

static void leave_by_signal(int number) {
    leave();
    signal(number, SIG_DFL);
    raise(number);
}

static void interrupt_wait(int number) {
    (void)number;
}

void terminal_enter(void) {
    reads_keys = tcgetattr(STDIN_FILENO, &settings_before) == 0;
    atexit(leave);
    const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        signal(endings[i], leave_by_signal);
    signal(SIGWINCH, interrupt_wait);
    if (reads_keys) {
        struct termios keys = settings_before;
        keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        keys.c_cc[VMIN] = 1;
        keys.c_cc[VSUSP] = _POSIX_VDISABLE; // The shell would be left on our screen.
        tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    }
    fputs(ENTER, stdout);
}

size_t terminal_rows(void) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 0 ? size.ws_row : 24;
}

void terminal_show(const char *lines) {
    size_t rows = terminal_rows();
    for (size_t row = 1; row <= rows; row++) {
        size_t size = strcspn(lines, "\n");
        printf("\033[%zuH\033[K%.*s", row, (int)size, lines);
        lines += size + (lines[size] == '\n');
    }
    fflush(stdout);
}

bool terminal_wait(uint64_t deadline_ns) {
    struct pollfd keys = {.fd = reads_keys ? STDIN_FILENO : -1, .events = POLLIN};
    while (poll(&keys, 1, telemetry_poll_ms(deadline_ns)) > 0) {
        char key = 0;
        if (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q')
            return false;
    }
    return true;
}
