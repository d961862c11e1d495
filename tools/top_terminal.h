// The full-screen mode of the terminal on stdout.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Takes the screen over, until the program ends in any way that it can notice.
void terminal_enter(void);

size_t terminal_rows(void);

// Replaces the screen with as many lines as fit.
void terminal_show(const char *lines);

// Waits until the deadline or a change of size, and returns false if the user wants to leave.
bool terminal_wait(uint64_t deadline_ns);
