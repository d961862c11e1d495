// Memory straight from the kernel.
#include "gc/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acton_rts_config.h"

static void *map(size_t bytes, int access) {
    void *start = mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (RTS_CFG_GC_DISABLE_THP)
        gc_pages_set_huge(start, bytes, false); // gc_heap_init() reports a refusal.
    return start;
}

char *gc_page_floor(char *address) {
    return address - (uintptr_t)address % (uintptr_t)getpagesize();
}

char *gc_page_ceiling(char *address) {
    return gc_page_floor(address + getpagesize() - 1);
}

void *gc_pages_map(size_t bytes) {
    return map(bytes, PROT_READ | PROT_WRITE);
}

void gc_pages_unmap(void *start, size_t bytes) {
    munmap(start, bytes);
}

void *gc_pages_reserve(size_t bytes) {
    // Without MAP_NORESERVE, so that the kernel refuses to commit more than it could ever supply.
    return map(bytes, PROT_READ);
}

bool gc_pages_commit(void *start, size_t bytes) {
    char *first = gc_page_floor(start);
    size_t length = (size_t)(gc_page_ceiling((char *)start + bytes) - first);
    return mprotect(first, length, PROT_READ | PROT_WRITE) == 0;
}

void gc_pages_release(void *start, size_t bytes) {
    char *first = gc_page_ceiling(start);
    char *end = gc_page_floor((char *)start + bytes);
    if (first < end)
        gc_pages_discard(first, (size_t)(end - first));
}
