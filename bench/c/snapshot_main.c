// Times gc_get_info() and an encoded snapshot with MIB mebibytes of small objects live.
// Prints the nanoseconds that each takes.
#include <stdio.h>
#include <stdlib.h>

#include "acton_rts.h"
#include "bench/argument.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "telemetry/encoded.h"

#define OBJECT_BYTES 64
#define CALLS 20000

static void *volatile kept;

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    long mib = bench_argument(argc, argv, 1, 1 << 20, "MIB");
    for (long i = 0; i < (mib << 20) / OBJECT_BYTES; i++) {
        void **link = gc_alloc_exact(OBJECT_BYTES);
        *link = kept;
        kept = link;
    }
    gc_collect();

    uint64_t start_ns = gc_now_ns();
    for (int i = 0; i < CALLS; i++)
        if (gc_get_info().live_bytes < (uint64_t)mib << 20)
            abort();
    uint64_t middle_ns = gc_now_ns();
    size_t size = 0;
    for (int i = 0; i < CALLS; i++)
        free(telemetry_encode_snapshot(&size));
    printf("%ld %ld\n", (long)((middle_ns - start_ns) / CALLS),
           (long)((gc_now_ns() - middle_ns) / CALLS));
    return 0;
}
