//! Declares BDWGC's own test programs, built against our library: `zig build test/bdwgc/test`.

const std = @import("std");
const bdwgc = @import("bdwgc.zig");
const programs = @import("programs.zig");
const sources = @import("sources.zig");
const Runtime = @import("Runtime.zig");

const directory = bdwgc.root ++ "/tests";

pub fn declare(runtime: Runtime) void {
    const b = runtime.b;
    const flags = testFlags(runtime);
    for (sources.find(b, directory, ".c")) |path| {
        const name = std.fs.path.stem(path);
        if (std.mem.eql(u8, name, "staticrootslib")) continue;
        const program = runtime.newProgram(name);
        program.root_module.addCSourceFile(.{ .file = b.path(path), .flags = flags });
        if (std.mem.eql(u8, name, "staticrootstest"))
            program.root_module.addCSourceFile(.{ .file = b.path(directory ++ "/staticrootslib.c"), .flags = flags });
        _ = programs.install(b, program, "test/bdwgc");
    }
}

/// They read private headers, as the library does, but start threads as any client does.
fn testFlags(runtime: Runtime) []const []const u8 {
    const b = runtime.b;
    var flags: std.ArrayList([]const u8) = .empty;
    for (bdwgc.defines(runtime.options.config, runtime.options.assertions)) |define| {
        if (!std.mem.eql(u8, define, "-DGC_NO_THREAD_REDIRECTS")) flags.append(b.allocator, define) catch @panic("OOM");
    }
    return sources.join(b, &.{ flags.items, &bdwgc.own_flags, &.{"-UNDEBUG"} });
}
