// Memory outside the collected heap that is freed all at once, and text written into it.
// Running out of it ends the program, so no caller checks.
#pragma once

#include <stddef.h>
#include <stdio.h>

// Zeroed is empty.
struct arena {
    struct arena_block *newest;
};

struct bytes {
    const char *data;
    size_t size;
};

// Zeroed memory for `count` objects.
void *telemetry_alloc(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
#define TELEMETRY_NEW(arena, type, count) ((type *)telemetry_alloc(arena, count, sizeof(type)))

// Frees everything and leaves the arena empty.
void telemetry_arena_free(struct arena *arena);

// A copy with a NUL after it.
void *telemetry_copy(struct arena *arena, const void *data, size_t size);

char *telemetry_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Collects what is written to `out`. It must not move while open.
struct writer {
    FILE *out;
    char *data;
    size_t size;
};
FILE *telemetry_writer_open(struct writer *writer);

// Moves what was written into the arena, with a NUL after it.
struct bytes telemetry_writer_close(struct writer *writer, struct arena *arena);
