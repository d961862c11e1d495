// Tracks writes with the soft-dirty bits of /proc/self/pagemap. They can be cleared only for the
// whole process. See Documentation/admin-guide/mm/soft-dirty.rst in the kernel.
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "gc/arithmetic.h"
#include "gc/bdwgc.h"
#include "gc/failure.h"
#include "gc/pages.h"
#include "gc/tracking.h"

#define ENTRIES_PER_READ 1024
#define ENTRY_SOFT_DIRTY (UINT64_C(1) << 55)

static int clear_refs = -1;
static int pagemap = -1;

static void close_files(void) {
    int failure = errno;
    close(clear_refs);
    close(pagemap);
    clear_refs = pagemap = -1;
    errno = failure;
}

static bool clear_bits(void) {
    return write(clear_refs, "4", 1) == 1;
}

static bool read_entries(const char *page, uint64_t *entries, size_t count) {
    off_t position = (off_t)((uintptr_t)page / (uintptr_t)getpagesize() * sizeof *entries);
    size_t bytes = count * sizeof *entries;
    return pread(pagemap, entries, bytes, position) == (ssize_t)bytes;
}

// A kernel without the bits accepts the clearing, and never sets one.
static bool bits_work(void) {
    volatile char *page = gc_pages_map(1);
    if (page == NULL)
        return false;
    uint64_t cleared = 0;
    uint64_t written = 0;
    *page = 1;
    bool read = clear_bits() && read_entries((const char *)page, &cleared, 1);
    *page = 2;
    read = read && read_entries((const char *)page, &written, 1);
    gc_pages_unmap((char *)page, 1);
    if (read)
        errno = ENOTSUP;
    return read && (written & ~cleared & ENTRY_SOFT_DIRTY);
}

static bool open_files(char *start, size_t bytes) {
    (void)start, (void)bytes;
    clear_refs = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    pagemap = clear_refs >= 0 ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    if (pagemap >= 0 && bits_work())
        return true;
    close_files();
    return false;
}

static void find_written(char *start, char *end, bool watch, gc_written_visitor *visit,
                         void *context) {
    (void)watch;
    size_t page_bytes = (size_t)getpagesize();
    for (char *page = gc_page_floor(start); page < end;) {
        uint64_t entries[ENTRIES_PER_READ];
        size_t count = gc_min(gc_divide_up((size_t)(end - page), page_bytes), ENTRIES_PER_READ);
        if (!read_entries(page, entries, count))
            gc_fail("Cannot read which pages were written: %s.", strerror(errno));
        for (size_t i = 0; i < count; i++) {
            size_t first = i;
            while (i < count && (entries[i] & ENTRY_SOFT_DIRTY))
                i++;
            if (i > first)
                visit(page + first * page_bytes, page + i * page_bytes, context);
        }
        page += count * page_bytes;
    }
}

static void watch_everything(void) {
    clear_bits(); // A failure costs only time: the pages still count as written.
}

const struct gc_tracker gc_soft_dirty_tracker = {
    .name = "soft_dirty",
    .vdb = GC_VDB_SOFT,
    .open = open_files,
    .close = close_files,
    .find_written = find_written,
    .watch_everything = watch_everything,
};
