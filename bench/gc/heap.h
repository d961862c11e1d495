// Lets one workload source run on each collector that is compared.
#pragma once

#include <gc.h>

#ifdef BENCH_STOCK // Unpatched BDWGC.
static inline void heap_init(void) {
    GC_INIT();
    // Without this it neither locks nor marks in parallel, as it does in any Acton program.
    GC_allow_register_threads();
}

static inline void heap_safepoint(void) {}
#else
#include "gc/collector.h"
#include "gc/safepoint.h"
#define heap_init gc_init
#define heap_safepoint gc_safepoint
#endif

#if defined(BENCH_STOCK) || defined(BENCH_PLAIN) // BDWGC's out-of-line entry points.
#define heap_alloc GC_malloc
#define heap_alloc_atomic GC_malloc_atomic
#else
#include "gc/alloc.h"
#define heap_alloc gc_alloc
#define heap_alloc_atomic gc_alloc_atomic
#endif
