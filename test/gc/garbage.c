// Makes live data and garbage for the collector's tests.
#include "test/gc/garbage.h"

#include <gc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "gc/alloc.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/info.h"
#include "test/check.h"

#define LINK_BYTES 64

void start_verified(enum gc_cycle_kind kind) {
    setenv("GC_VERIFY", "1", 0);
    if (kind != GC_CYCLE_FULL)
        setenv("GC_ENABLE_INCREMENTAL", "1", 1);
    if (kind == GC_CYCLE_MINOR)
        setenv("GC_PAUSE_TIME_TARGET", "999999", 1);
    gc_init();
    if (kind != GC_CYCLE_FULL && GC_get_actual_vdb() == GC_VDB_NONE)
        SKIP("this kernel tracks no writes");
}

struct link *chain_make(uint64_t bytes) {
    struct link *chain = NULL;
    for (uint64_t i = 0; i < bytes / LINK_BYTES; i++) {
        struct link *link = gc_alloc(sizeof *link);
        *link = (struct link){chain, {i}};
        chain = link;
    }
    return chain;
}

void chain_check(const struct link *chain, uint64_t bytes) {
    for (uint64_t i = bytes / LINK_BYTES; i-- > 0; chain = chain->next)
        CHECK_EQ(chain->values[0], i);
    CHECK(chain == NULL);
}

void garbage_make(uint64_t bytes) {
    for (uint64_t i = 0; i < bytes / LINK_BYTES; i++) {
        void *object = memset(gc_alloc(sizeof(struct link)), 0x5A, sizeof(struct link));
        __asm__ volatile("" : : "r"(object) : "memory");
    }
}

void garbage_until_collections(uint64_t count) {
    for (uint64_t end = gc_get_info().collections + count; gc_get_info().collections < end;)
        garbage_make(256 * GC_KIB);
}

__attribute__((noinline)) void stack_clear(void) {
    char frame[64 * 1024];
    memset(frame, 0, sizeof frame);
    __asm__ volatile("" : : "r"(frame) : "memory");
}

uint64_t resident_bytes(void) {
    SKIP_IF_EMULATED("QEMU makes up /proc/self/stat, with no resident size");
    size_t bytes = 0;
    CHECK_EQ(uv_resident_set_memory(&bytes), 0);
    return bytes;
}

void housekeep_until(int (*done)(void), unsigned seconds) {
    for (uint64_t end_ns = gc_now_ns() + seconds * GC_SECOND; !done() && gc_now_ns() < end_ns;) {
        stack_clear();
        uint64_t wait_ms = gc_housekeep();
        for (uint64_t waited_ms = 0; waited_ms < wait_ms && !done(); waited_ms += 20)
            uv_sleep(20);
    }
}
