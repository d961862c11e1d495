//! The parts of the build API that differ between Zig releases, for Zig 0.16.

const std = @import("std");

pub const Optimize = std.builtin.OptimizeMode;
pub const optimize_fast: Optimize = .ReleaseFast;

/// Opens `path`, which is relative to the root of the package `b`, for iteration.
pub fn openDirectory(b: *std.Build, path: []const u8) !std.Io.Dir {
    return b.build_root.handle.openDir(b.graph.io, path, .{ .iterate = true });
}

/// Zig 0.16 runs the configure phase in every build, so there is no cache to inform.
pub fn declareDirectoryInput(_: *std.Build, _: []const u8) void {}
