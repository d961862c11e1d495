// An arena is a list of malloc() blocks. A snapshot needs only a few hundred, and the sanitizers
// can check the bounds of each.
#include "telemetry/arena.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    max_align_t data[];
};

static _Noreturn void out_of_memory(void) {
    fputs("ERROR: Out of memory for telemetry\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *telemetry_alloc(struct arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct arena_block), &bytes))
        out_of_memory();
    struct arena_block *block = calloc(1, bytes);
    if (!block)
        out_of_memory();
    block->older = arena->newest;
    arena->newest = block;
    return block->data;
}

void telemetry_arena_free(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

void *telemetry_copy(struct arena *arena, const void *data, size_t size) {
    return memcpy(telemetry_alloc(arena, size + 1, 1), data, size);
}

char *telemetry_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        out_of_memory();
    char *copy = telemetry_copy(arena, text, (size_t)size);
    free(text);
    return copy;
}

FILE *telemetry_writer_open(struct writer *writer) {
    writer->out = open_memstream(&writer->data, &writer->size);
    if (!writer->out)
        out_of_memory();
    return writer->out;
}

struct bytes telemetry_writer_close(struct writer *writer, struct arena *arena) {
    if (ferror(writer->out) || fclose(writer->out) != 0)
        out_of_memory();
    struct bytes written = {telemetry_copy(arena, writer->data, writer->size), writer->size};
    free(writer->data);
    return written;
}
