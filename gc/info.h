// GcInfo: one consistent snapshot of the collector's configuration and state.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The one table of fields: X(type, name, protobuf field number, meaning). Numbers are never reused.
// clang-format off
#define GC_INFO_FIELDS(X)                                                                          \
    X(text,     mode,                        1, "ordinary, generational or incremental")           \
    X(text,     configured_backend,          2, "The build's choice of write tracking")            \
    X(text,     backend,                     3, "The write tracking in use, or none")              \
    X(texts,    supported_backends,          4, "The kinds of write tracking compiled in")         \
    X(number,   page_hash_table_log2,        5, "Base-two logarithm of a page table's entries")    \
    X(number,   block_size,                  6, "Bytes in a heap block")                           \
    X(flag,     end_padding,                 7, "Whether a pointer past an object keeps it")       \
    X(number,   thread_local_size_limit,     8, "Bytes in the largest object made without a lock") \
    X(flag,     no_thread_local_warmup,      9, "Whether a thread takes whole blocks at once")     \
    X(number,   thread_local_refill_blocks, 10, "Most blocks that a thread takes per lock")        \
    X(flag,     realloc_no_free,            11, "Whether realloc leaves small old copies")         \
    X(number,   markers,                    12, "Marking threads, the collecting one included")    \
    X(number,   bytes_per_marker,           13, "Bytes to scan for each marker of a phase")        \
    X(flag,     mark_range_stealing,        14, "Whether markers claim work by range")             \
    X(flag,     mark_bits,                  15, "Whether marks are bits, not bytes")               \
    X(number,   initial_mark_stack_size,    16, "Entries that the shared mark stack starts with")  \
    X(optional, pause_target_ms,            17, "The pause target, rounded up, if one is in effect") \
    X(number,   free_space_divisor,         18, "Paces collection when the budget is 0")           \
    X(number,   full_frequency,             19, "Minor collections between two full ones")         \
    X(number,   heap_growth_divisor,        20, "A growth step may add the heap divided by this")  \
    X(number,   alloc_budget_percent,       21, "Allocation between collections, of live data")    \
    X(number,   memory_limit,               22, "Bytes of memory to stay within; 0 if unknown")    \
    X(number,   heap_ceiling_percent,       23, "The heap's share of the memory limit")            \
    X(number,   heap_size,                  24, "Bytes in the heap, unmapped ones included")       \
    X(number,   free_bytes,                 25, "Bytes in free blocks, unmapped ones included")    \
    X(number,   unmapped_bytes,             26, "Bytes of the heap returned to the system")        \
    X(number,   live_bytes,                 27, "Survivors of the last collection, and the roots") \
    X(number,   heap_target,                28, "Bytes of heap that the pacer aims for")           \
    X(number,   allocated_bytes,            29, "Bytes allocated since the start")                 \
    X(number,   allocation_rate,            30, "Bytes per second between the last collections")   \
    X(number,   collections,                31, "Collections completed")                           \
    X(number,   gc_cpu_ns,                  32, "CPU time spent collecting, on all threads")       \
    X(number,   pause_p50_ns,               33, "Median pause")                                    \
    X(number,   pause_p99_ns,               34, "99th percentile of pauses")                       \
    X(number,   pause_max_ns,               35, "Longest pause")
// clang-format on

typedef const char *gc_info_text;         // Static.
typedef const char *const *gc_info_texts; // Static; ends with NULL.
typedef uint64_t gc_info_number;
typedef bool gc_info_flag;
typedef struct {
    bool present;
    uint64_t value;
} gc_info_optional;

struct gc_info {
#define GC_INFO_MEMBER(type, name, number, meaning) gc_info_##type name;
    GC_INFO_FIELDS(GC_INFO_MEMBER)
#undef GC_INFO_MEMBER
};

// Any thread. Forces no collection and changes no policy.
struct gc_info gc_get_info(void);

// As gc_get_info(), with the history of pauses and cycles from the same instant.
struct gc_history;
struct gc_info gc_get_info_and_history(struct gc_history *history);
