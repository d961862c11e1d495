// Reads the text files of /proc and /sys piece by piece, whatever their length, with no allocation.
#include "gc/machine_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void gc_machine_file_open(struct gc_machine_file *file, const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);

    *file = (struct gc_machine_file){.descriptor = -1, .failed = true};
    if (length < 0 || (size_t)length >= sizeof path)
        return;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    file->failed = file->descriptor < 0 && errno != ENOENT && errno != ENOTDIR;
}

bool gc_machine_file_close(struct gc_machine_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    return !file->failed;
}

// Returns whether a byte is waiting in the buffer.
static bool fill(struct gc_machine_file *file) {
    while (file->position == file->length && file->descriptor >= 0) {
        ssize_t length = read(file->descriptor, file->buffer, sizeof file->buffer);
        if (length > 0) {
            file->position = 0;
            file->length = (size_t)length;
        } else if (length == 0 || errno != EINTR) {
            file->failed = length < 0;
            gc_machine_file_close(file);
        }
    }
    return file->position < file->length;
}

bool gc_machine_file_next(struct gc_machine_file *file, char separator, char *text, size_t size) {
    if (!fill(file))
        return false;
    size_t length = 0;
    while (fill(file)) {
        char byte = file->buffer[file->position++];
        if (byte == separator || byte == '\n')
            break;
        if (length + 1 < size)
            text[length++] = byte;
    }
    text[length] = '\0';
    return true;
}

bool gc_machine_file_number(struct gc_machine_file *file, uint64_t *number) {
    char word[32];
    if (!gc_machine_file_next(file, ' ', word, sizeof word) || word[0] < '0' || word[0] > '9')
        return false;
    char *end = NULL;
    uint64_t value = strtoull(word, &end, 10);
    if (*end != '\0')
        return false;
    *number = value;
    return true;
}
