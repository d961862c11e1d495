// Advice to macOS about pages.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "gc/pages.h"

void gc_pages_discard(void *start, size_t bytes) {
    // MADV_DONTNEED is only a hint here.
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        memset(start, 0, bytes);
}

void gc_pages_populate(void *start, size_t bytes) {
    madvise(start, bytes, MADV_WILLNEED);
}

bool gc_pages_set_huge(void *start, size_t bytes, bool huge) {
    (void)start, (void)bytes, (void)huge;
    errno = ENOTSUP;
    return false;
}
