// The numeric arguments of the C workloads.
#pragma once

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void bench_usage(char **argv, const char *usage) {
    (void)fprintf(stderr, "usage: %s %s\n", argv[0], usage);
    exit(2);
}

// Returns argument `index`, or ends the program with `usage` if it is not from 1 to `most`.
static inline long bench_argument(int argc, char **argv, int index, long most, const char *usage) {
    char *end = NULL;
    long value = index < argc ? strtol(argv[index], &end, 10) : 0;
    if (value <= 0 || value > most || *end != '\0')
        bench_usage(argv, usage);
    return value;
}
