// Advice to Linux about pages.
#include <sys/mman.h>

#include "gc/pages.h"

#define POPULATE_WRITE 23 // MADV_POPULATE_WRITE, which older headers lack.

void gc_pages_discard(void *start, size_t bytes) {
    madvise(start, bytes, MADV_DONTNEED);
}

void gc_pages_populate(void *start, size_t bytes) {
    madvise(start, bytes, POPULATE_WRITE);
}

bool gc_pages_set_huge(void *start, size_t bytes, bool huge) {
    return madvise(start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) == 0;
}
