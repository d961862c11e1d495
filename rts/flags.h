// Reads the --rts-* flags and takes them out of the program's arguments.
#pragma once

#include <stdint.h>

// A flag whose value's name ends in "..." may be given this often. Its `value` is an array with
// room for that many and a NULL.
#define RTS_FLAG_MOST_VALUES 32

struct rts_flag {
    const char *name;       // Without the leading dashes; NULL ends a table.
    const char *value_name; // NULL if the flag takes no value.
    const char *help;
    const char **value; // Receives the last value given, or "" for a flag that takes none.
};

// Parses the flags of `tables`, which ends with NULL. Ends the program on an error or --rts-help.
void rts_flags_parse(const struct rts_flag *const tables[], int *argc, char **argv);

// The value of the flag `name` as a whole number. Ends the program unless it is one, in range.
int64_t rts_flag_number(const char *name, const char *value, int64_t lowest, int64_t highest);
