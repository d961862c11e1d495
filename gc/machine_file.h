// Reads the text files of /proc and /sys piece by piece, whatever their length, with no allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most that Linux can be configured for.
#define GC_MACHINE_MAX_PROCESSORS 8192

struct gc_machine_file {
    int descriptor; // Negative once nothing more can be read.
    bool failed;
    size_t position;
    size_t length;
    char buffer[2048];
};

// Opens the path that `format` makes. A file that cannot be opened reads as an empty one.
void gc_machine_file_open(struct gc_machine_file *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Gives the text up to the next `separator` or line end, cut to fit. Returns false at the end.
bool gc_machine_file_next(struct gc_machine_file *file, char separator, char *text, size_t size);

// Gives the next word as a decimal number. Returns false, and leaves `number` alone, for any other.
bool gc_machine_file_number(struct gc_machine_file *file, uint64_t *number);

// Returns false if the file exists but could not be read.
bool gc_machine_file_close(struct gc_machine_file *file);
