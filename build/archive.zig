//! The build.zig of the archive that `make dist` makes, which is thereby a Zig package.

const std = @import("std");

const libraries = "lib/acton-rts";

/// The package has no artifact of its own: a project calls link().
pub fn build(_: *std.Build) void {}

/// Gives `module` the runtime's headers and libraries.
pub fn link(module: *std.Build.Module) void {
    const package = module.owner.dependencyFromBuildZig(@This(), .{}).builder;
    module.link_libc = true;
    module.addIncludePath(package.path("include/acton-rts"));
    addLibraries(package, module) catch |err| std.process.fatal("cannot list {s}: {t}", .{ package.pathFromRoot(libraries), err });
}

fn addLibraries(package: *std.Build, module: *std.Build.Module) !void {
    const io = package.graph.io;
    const directory = try package.build_root.handle.openDir(io, libraries, .{ .iterate = true });
    defer directory.close(io);
    var entries = directory.iterate();
    while (try entries.next(io)) |entry| module.addObjectFile(package.path(package.pathJoin(&.{ libraries, entry.name })));
}
