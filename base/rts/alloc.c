// Acton's allocation functions.
#include <stdint.h>
#include <string.h>

#include "rts/common.h"

void *(acton_malloc)(size_t size) {
    return ACTON_ALLOCATE(size, GC_KIND_SCANNED);
}

void *(acton_malloc_atomic)(size_t size) {
    return ACTON_ALLOCATE(size, GC_KIND_ATOMIC);
}

void *acton_calloc(size_t count, size_t size) {
    size_t total;
    return (acton_malloc)(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

void *acton_realloc(void *memory, size_t size) {
    return ACTON_REALLOCATE(memory, size);
}

void acton_free(void *memory) {
    (void)memory;
}

char *acton_strndup(const char *text, size_t length) {
    length = strnlen(text, length);
    char *copy = gc_alloc_atomic(length + 1);
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *acton_strdup(const char *text) {
    return text ? acton_strndup(text, SIZE_MAX) : NULL;
}
