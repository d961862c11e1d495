//! The options that Acton 0.33.0 passes to deps/libgc.

const std = @import("std");

const names = [_][]const u8{
    "CFLAGS_EXTRA",                "alloc_budget_percent",    "block_size",
    "bytes_per_marker",            "dirty_tracking_backend",  "disable_realloc_free",
    "disable_thread_local_warmup", "enable_end_padding",      "enable_large_config",
    "enable_mark_bit_per_obj",     "enable_mark_bits",        "enable_mark_range_stealing",
    "enable_mmap",                 "enable_threads",          "heap_ceiling_percent",
    "heap_growth_divisor",         "initial_mark_stack_size", "linkage",
    "memory_limit",                "page_hash_table_log2",    "thread_freelists_kinds",
    "tiny_freelists",              "tl_client_kind",          "tl_refill_max",
};

/// Zig rejects an undeclared option. The runtime gets the same settings through package.zig.
pub fn declare(b: *std.Build) void {
    for (names) |name| _ = b.option([]const u8, name, "Set through the application's build_options");
}
