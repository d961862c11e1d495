//! Installs what a C or Zig project needs: the libraries, their headers and a pkg-config file.
//! They go in directories named acton-rts, so that they hide no libuv or BDWGC of the system.

const std = @import("std");
const Config = @import("Config.zig");
const Runtime = @import("Runtime.zig");

const Compile = std.Build.Step.Compile;

pub fn install(runtime: Runtime) void {
    const b = runtime.b;
    var link_flags: std.ArrayList(u8) = .empty;
    for (std.mem.concat(b.allocator, *Compile, &.{ &.{runtime.library}, runtime.libraries }) catch @panic("OOM")) |library| {
        installLibrary(b, library);
        link_flags.print(b.allocator, " -l{s}", .{library.name}) catch @panic("OOM");
    }
    // For archive.zig, and not for pkg-config: only Zig's linking needs it.
    if (runtime.glibc_routines) |routines| installLibrary(b, routines);
    for (Runtime.bdwgcHeaders(b)) |path| b.installFile(path, b.fmt("include/acton-rts/{s}", .{std.fs.path.basename(path)}));

    const description = b.addWriteFiles().add("acton-rts.pc", b.fmt(
        \\prefix=${{pcfiledir}}/../..
        \\
        \\Name: acton-rts
        \\Description: Actors on a work-stealing scheduler, with a tuned garbage collector
        \\Version: {s}
        \\Cflags: -I${{prefix}}/include/acton-rts
        \\Libs: -L${{prefix}}/lib/acton-rts{s} -pthread -ldl -lm
        \\
    , .{ Config.version, link_flags.items }));
    b.getInstallStep().dependOn(&b.addInstallLibFile(description, "pkgconfig/acton-rts.pc").step);
}

fn installLibrary(b: *std.Build, library: *Compile) void {
    b.getInstallStep().dependOn(&b.addInstallArtifact(library, .{
        .dest_dir = .{ .override = .{ .custom = "lib/acton-rts" } },
        .h_dir = .{ .override = .{ .custom = "include/acton-rts" } },
    }).step);
}
