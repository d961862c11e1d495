//! How BDWGC is compiled.

const std = @import("std");
const sources = @import("sources.zig");
const Config = @import("Config.zig");

pub const root = ".deps/bdwgc-patched";

const common_files = [_][]const u8{
    "allchblk.c",           "alloc.c",           "blacklst.c",  "dbg_mlc.c", "dyn_load.c",
    "finalize.c",           "fnlz_mlc.c",        "gc_dlopen.c", "gcj_mlc.c", "headers.c",
    "mach_dep.c",           "malloc.c",          "mallocx.c",   "mark.c",    "mark_rts.c",
    "misc.c",               "new_hblk.c",        "obj_map.c",   "os_dep.c",  "pthread_start.c",
    "pthread_stop_world.c", "pthread_support.c", "ptr_chck.c",  "reclaim.c", "typd_mlc.c",
};

pub fn files(b: *std.Build, target: std.Target) []const []const u8 {
    return sources.join(b, &.{ &common_files, if (target.os.tag == .macos) &.{"darwin_stop_world.c"} else &.{} });
}

/// For BDWGC's files and for gc/, which shares its private headers. There is no PARALLEL_MARK and
/// no THREAD_LOCAL_ALLOC: gc/ has the marker and the allocator.
pub fn defines(config: Config, assertions: bool) []const []const u8 {
    return sources.join(config.b, &.{
        &.{
            "-DGC_THREADS",
            "-DGC_BUILTIN_ATOMIC",
            "-DALL_INTERIOR_POINTERS",
            "-DNO_EXECUTE_PERMISSION",
            "-DLARGE_CONFIG",
            "-DUSE_MMAP",
            "-DUSE_MUNMAP",
            "-DGC_DISABLE_INCREMENTAL",
            "-DENABLE_DISCLAIM",
            "-DGC_ATOMIC_UNCOLLECTABLE",
            "-DGC_GCJ_SUPPORT",
            "-DJAVA_FINALIZATION",
            "-DGC_ALWAYS_MULTITHREADED",
            "-DUSE_PTHREAD_LOCKS",
            "-DGC_NO_THREAD_REDIRECTS",
            "-DSTATIC=",
            // BDWGC's stack holds only the roots here, and it allows 8192 ranges of them.
            "-DINITIAL_MARK_STACK_SIZE=16384",
            config.b.fmt("-DHBLKSIZE={d}", .{config.get("gc_block_size")}),
            config.b.fmt("-DLOG_PHT_ENTRIES={d}", .{config.get("gc_page_hash_table_log2")}),
        },
        if (config.get("gc_no_end_padding") != 0) &.{"-DDONT_ADD_BYTE_AT_END"} else &.{},
        if (assertions) &.{"-DGC_ASSERTIONS"} else &.{},
    });
}

/// For BDWGC's files alone. A conservative collector does much that C leaves undefined.
pub const own_flags = [_][]const u8{ "-fno-sanitize=undefined", "-fno-strict-aliasing" };
