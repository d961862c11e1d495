//! The parts of the build API that differ between Zig releases, for Zig 0.17 and Acton's fork of it.

const std = @import("std");

pub const Optimize = std.lang.Optimize;
pub const optimize_fast: Optimize = .fast;

/// Opens `path`, which is relative to the root of the package `b`, for iteration.
pub fn openDirectory(b: *std.Build, path: []const u8) !std.Io.Dir {
    return b.root.openDir(b.graph.io, path, .{ .iterate = true });
}

/// Invalidates the cached configure phase when the entries of `path` change. Not recursive.
pub fn declareDirectoryInput(b: *std.Build, path: []const u8) void {
    b.dependOnDirectoryContents(b.path(path));
}
