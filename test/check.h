// The harness for C tests. The runner gives each case a process of its own; to debug one, run
// `zig-out/test/AREA/NAME_test CASE`. A failed check ends the process, from any thread.
#pragma once

#include <stdbool.h>

// Defines a case. Start the line with it: the runner finds cases in the source.
#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static struct check_case entry = {#name, test_##name, 0};                                  \
        check_register(&entry);                                                                    \
    }                                                                                              \
    static void test_##name(void)

// A case that may take longer than 60 seconds, given as a literal.
#define TEST_WITH_TIMEOUT(name, seconds) TEST(name)

#define FAIL(...) check_fail(__FILE__, __LINE__, __VA_ARGS__)
#define SKIP(reason) check_skip(reason)

// For a case that cannot work when `make test` is given an EMULATOR.
#define SKIP_IF_EMULATED(reason) (check_is_emulated() ? SKIP(reason) : (void)0)

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

// These compare numbers of any types by value, and print both on failure.
#define CHECK_EQ(left, right) CHECK_COMPARE(left, ==, right)
#define CHECK_NE(left, right) CHECK_COMPARE(left, !=, right)
#define CHECK_LT(left, right) CHECK_COMPARE(left, <, right)
#define CHECK_LE(left, right) CHECK_COMPARE(left, <=, right)
#define CHECK_GT(left, right) CHECK_COMPARE(left, >, right)
#define CHECK_GE(left, right) CHECK_COMPARE(left, >=, right)

#define CHECK_STR_EQ(text, expected) check_text(__FILE__, __LINE__, text, expected, true)
#define CHECK_CONTAINS(text, part) check_text(__FILE__, __LINE__, text, part, false)

struct check_outcome {
    int status;        // The exit status, or 128 plus the signal.
    char output[8192]; // The start of stdout and stderr.
};

// Runs `body` in a child process, for code that is meant to end the program. Call it before any
// thread has started.
struct check_outcome check_in_child(void (*body)(void));

// What follows serves the macros.

#define CHECK_COMPARE(left, relation, right)                                                       \
    __extension__({                                                                                \
        __auto_type check_left_value = (left) + 0;                                                 \
        __auto_type check_right_value = (right) + 0;                                               \
        long double check_left = check_left_value, check_right = check_right_value;                \
        if (!(check_left relation check_right))                                                    \
            FAIL("%s %s %s is false: %.20Lg, %.20Lg", #left, #relation, #right, check_left,        \
                 check_right);                                                                     \
    })

struct check_case {
    const char *name;
    void (*run)(void);
    struct check_case *next;
};

bool check_is_emulated(void);
void check_register(struct check_case *entry);
_Noreturn void check_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void check_skip(const char *reason);
void check_text(const char *file, int line, const char *text, const char *expected, bool whole);
