// The main function of every C test: runs the one case that it is given.
#include "test/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_SKIPPED 77 // Known to conftest.py.

static struct check_case *cases;

bool check_is_emulated(void) {
    const char *emulator = getenv("EMULATOR");
    return emulator && *emulator;
}

void check_register(struct check_case *entry) {
    entry->next = cases;
    cases = entry;
}

void check_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void check_skip(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    _exit(STATUS_SKIPPED);
}

void check_text(const char *file, int line, const char *text, const char *expected, bool whole) {
    if (!text || (whole ? strcmp(text, expected) != 0 : !strstr(text, expected)))
        check_fail(file, line, "\"%s\" %s \"%s\"", text ? text : "(null)",
                   whole ? "is not" : "does not contain", expected);
}

struct check_outcome check_in_child(void (*body)(void)) {
    FILE *output = tmpfile();
    CHECK(output);
    fflush(NULL);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(output), STDERR_FILENO);
        body();
        exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    struct check_outcome outcome = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
    };
    CHECK(pread(fileno(output), outcome.output, sizeof outcome.output - 1, 0) >= 0);
    fclose(output);
    return outcome;
}

int main(int argc, char **argv) {
    for (const struct check_case *entry = cases; argc == 2 && entry; entry = entry->next) {
        if (strcmp(entry->name, argv[1]) == 0) {
            entry->run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "Usage: %s CASE, where CASE is one of:\n", argv[0]);
    for (const struct check_case *entry = cases; entry; entry = entry->next)
        fprintf(stderr, "  %s\n", entry->name);
    return 2;
}
