// Tracks writes with asynchronous write protection (Linux 6.7). The kernel resolves each fault by
// itself, also in a system call, and PAGEMAP_SCAN lists the pages that have lost their protection.
// See Documentation/admin-guide/mm/{userfaultfd,pagemap}.rst in the kernel.
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gc/bdwgc.h"
#include "gc/failure.h"
#include "gc/pages.h"
#include "gc/tracking.h"

#define REGIONS_PER_CALL 512

// The kernel's interface, under names of our own: the headers in use may be older than it.
#define FEATURE_WP_UNPOPULATED (1 << 13)
#define FEATURE_WP_ASYNC (1 << 15)
#define USER_MODE_ONLY 1
#define SCAN_PAGEMAP _IOWR('f', 16, struct scan_request)
#define SCAN_WP_MATCHING 1
#define SCAN_CHECK_WPASYNC 2
#define CATEGORY_WRITTEN 2

struct scan_request { // struct pm_scan_arg
    uint64_t size, flags, start, end, walk_end, vec, vec_len, max_pages;
    uint64_t category_inverted, category_mask, category_anyof_mask, return_mask;
};

struct scan_region { // struct page_region
    uint64_t start, end, categories;
};

static int faults = -1;
static int pagemap = -1;

static void close_files(void) {
    int failure = errno;
    close(faults);
    close(pagemap);
    faults = pagemap = -1;
    errno = failure;
}

static struct scan_request make_request(char *start, char *end, bool watch) {
    return (struct scan_request){
        .size = sizeof(struct scan_request),
        .flags = SCAN_CHECK_WPASYNC | (watch ? SCAN_WP_MATCHING : 0),
        .start = (uintptr_t)gc_page_floor(start),
        .end = (uintptr_t)gc_page_ceiling(end),
        // With just these two masks the kernel takes its fast path.
        .category_mask = CATEGORY_WRITTEN,
        .return_mask = CATEGORY_WRITTEN,
    };
}

static bool open_files(char *start, size_t bytes) {
    // User mode only needs no privilege, and loses nothing when faults are asynchronous.
    faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    struct uffdio_api api = {.api = UFFD_API,
                             .features = FEATURE_WP_ASYNC | FEATURE_WP_UNPOPULATED};
    struct uffdio_register range = {.range = {(uintptr_t)start, bytes},
                                    .mode = UFFDIO_REGISTER_MODE_WP};
    struct scan_request probe = make_request(start, start + 1, false);
    if (faults >= 0 && ioctl(faults, UFFDIO_API, &api) == 0 &&
        ioctl(faults, UFFDIO_REGISTER, &range) == 0) {
        pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
        if (pagemap >= 0 && ioctl(pagemap, SCAN_PAGEMAP, &probe) >= 0)
            return true;
    }
    close_files();
    return false;
}

static void find_written(char *start, char *end, bool watch, gc_written_visitor *visit,
                         void *context) {
    struct scan_region regions[REGIONS_PER_CALL];
    struct scan_request scan = make_request(start, end, watch);
    scan.vec = (uintptr_t)regions;
    scan.vec_len = REGIONS_PER_CALL;
    for (; scan.start < scan.end; scan.start = scan.walk_end) {
        int count = ioctl(pagemap, SCAN_PAGEMAP, &scan);
        if (count < 0)
            gc_fail("Cannot read which pages were written: %s.", strerror(errno));
        for (int i = 0; i < count; i++)
            visit(start + (regions[i].start - (uintptr_t)start),
                  start + (regions[i].end - (uintptr_t)start), context);
    }
}

static void watch_range(char *start, char *end, bool watch) {
    char *first = gc_page_floor(start);
    struct uffdio_writeprotect request = {
        .range = {(uintptr_t)first, (size_t)(gc_page_ceiling(end) - first)},
        .mode = watch ? UFFDIO_WRITEPROTECT_MODE_WP : UFFDIO_WRITEPROTECT_MODE_DONTWAKE};
    // A failure costs only time: a page that is not watched counts as written.
    ioctl(faults, UFFDIO_WRITEPROTECT, &request);
}

const struct gc_tracker gc_userfaultfd_tracker = {
    .name = "userfaultfd",
    .vdb = GC_VDB_UFFDWP,
    .open = open_files,
    .close = close_files,
    .find_written = find_written,
    .watch_range = watch_range,
};
