// The allocation functions that every Acton version offers. All their memory is collected. The
// version's common.h defines ACTON_ALLOCATE(size, kind) and ACTON_REALLOCATE(memory, size) first.
#pragma once

#include <stddef.h>

void *acton_malloc(size_t size);        // Zeroed.
void *acton_malloc_atomic(size_t size); // Neither zeroed nor scanned.
void *acton_calloc(size_t count, size_t size);
void *acton_realloc(void *memory, size_t size);
void acton_free(void *memory); // Does nothing.
char *acton_strdup(const char *text);
char *acton_strndup(const char *text, size_t length);

// Without the optimizer, the inline form is slower than a call.
#ifdef __OPTIMIZE__
#define acton_malloc(size) ACTON_ALLOCATE(size, GC_KIND_SCANNED)
#define acton_malloc_atomic(size) ACTON_ALLOCATE(size, GC_KIND_ATOMIC)
#endif

// Stock Acton's other names for the same.
#define acton_gc_malloc acton_malloc
#define acton_gc_malloc_atomic acton_malloc_atomic
#define acton_gc_calloc acton_calloc
#define acton_gc_realloc acton_realloc
#define acton_gc_free acton_free
#define acton_gc_strdup acton_strdup
#define acton_gc_strndup acton_strndup

// As rts_pause_begin(), with 0 for success and -1 for failure. Stock declares these in common.h.
int acton_sync_pause_begin(void);
void acton_sync_pause_end(void);
