//! Replaces a distribution's deps/libgc/build.zig. It offers BDWGC's headers and no code, so that
//! whatever links it, such as the database client, uses the one collector in the runtime.

const std = @import("std");
/// VERSION/libgc_options.zig, which the installer puts beside this file.
const options = @import("libgc_options.zig");

pub fn build(b: *std.Build) void {
    const module = b.createModule(.{ .target = b.standardTargetOptions(.{}), .optimize = b.standardOptimizeOption(.{}) });
    // Acton's base may look up the flags of an addCSourceFiles() entry.
    const files = b.addWriteFiles();
    _ = files.add("empty.c", "");
    module.addCSourceFiles(.{ .root = files.getDirectory(), .files = &.{"empty.c"} });
    const library = b.addLibrary(.{ .name = "gc", .root_module = module });
    // Acton's own BDWGC offers its headers both ways.
    library.installHeadersDirectory(b.path("include"), "", .{});
    library.installHeadersDirectory(b.path("include"), "gc", .{});
    b.installArtifact(library);
    options.declare(b);
}
