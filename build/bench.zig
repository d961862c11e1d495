//! Declares a step for each C program in bench/. A collector workload, bench/gc/NAME_main, has two
//! more: NAME_stock runs on unpatched BDWGC, and NAME_plain on ours without inline allocation.

const std = @import("std");
const programs = @import("programs.zig");
const sources = @import("sources.zig");
const Runtime = @import("Runtime.zig");

const Compile = std.Build.Step.Compile;

const directory = "bench/gc";
const stock_root = ".deps/bdwgc";

/// The configuration that Acton 0.29.1 gives BDWGC.
const stock_defines = [_][]const u8{
    "-DGC_BUILTIN_ATOMIC",
    "-DPARALLEL_MARK",
    "-DTHREAD_LOCAL_ALLOC",
    "-DALL_INTERIOR_POINTERS",
    "-DNO_EXECUTE_PERMISSION",
    "-DLARGE_CONFIG",
    "-DUSE_MMAP",
    "-DUSE_MUNMAP",
    "-DHANDLE_FORK",
    "-DGC_GCJ_SUPPORT",
    "-DGC_ENABLE_SUSPEND_THREAD",
    "-DENABLE_DISCLAIM",
    "-DJAVA_FINALIZATION",
    "-DGC_ATOMIC_UNCOLLECTABLE",
    "-D_REENTRANT",
};

pub fn declare(runtime: Runtime) void {
    const b = runtime.b;
    for (sources.find(b, "bench", "_main.c")) |path| _ = programs.declareSingle(runtime, path);

    const stock_library = stockLibrary(runtime);
    for (sources.find(b, directory, "_main.c")) |path| {
        const name = std.mem.cutSuffix(u8, std.fs.path.basename(path), "_main.c").?;

        const plain = runtime.newProgram(b.fmt("{s}_plain", .{name}));
        plain.root_module.addCMacro("BENCH_PLAIN", "1");
        runtime.addSources(plain.root_module, &.{path});
        _ = programs.install(b, plain, directory);

        const stock = b.addExecutable(.{ .name = b.fmt("{s}_stock", .{name}), .root_module = stockModule(runtime) });
        stock.lto = stock_library.lto;
        stock.root_module.addCMacro("BENCH_STOCK", "1");
        stock.root_module.addIncludePath(b.path("."));
        stock.root_module.addCSourceFile(.{ .file = b.path(path), .flags = &sources.flags });
        stock.root_module.linkLibrary(stock_library);
        _ = programs.install(b, stock, directory);
    }
}

fn stockModule(runtime: Runtime) *std.Build.Module {
    const b = runtime.b;
    const module = b.createModule(.{ .target = runtime.options.target, .optimize = runtime.options.optimize, .link_libc = true });
    module.addSystemIncludePath(b.path(stock_root ++ "/include"));
    module.addCMacro("GC_THREADS", "1");
    return module;
}

fn stockLibrary(runtime: Runtime) *Compile {
    const b = runtime.b;
    const module = stockModule(runtime);
    module.addCSourceFile(.{ .file = b.path(stock_root ++ "/extra/gc.c"), .flags = &stock_defines });
    const library = b.addLibrary(.{ .name = "stock-bdwgc", .root_module = module });
    // As in Acton's release builds.
    if (runtime.options.optimize != .Debug and runtime.options.target.result.os.tag == .linux) library.lto = .full;
    return library;
}
