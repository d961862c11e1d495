//! Finds source files by directory, so that adding one needs no change to the build.

const std = @import("std");
const zig_api = @import("selected_version.zig").zig_api;

/// The flags of our own C.
pub const flags = [_][]const u8{ "-std=gnu11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror" };

/// The sorted paths, from the build root, of the files below `directory` that end in `suffix`.
pub fn find(b: *std.Build, directory: []const u8, suffix: []const u8) []const []const u8 {
    return walk(b, directory, suffix) catch |err| switch (err) {
        error.FileNotFound => &.{},
        else => std.process.fatal("cannot list {s}: {t}", .{ directory, err }),
    };
}

/// The C files below `directory`, without those of other systems.
pub fn findC(b: *std.Build, directory: []const u8, target: std.Target) []const []const u8 {
    const foreign = if (target.os.tag == .linux) "_macos.c" else "_linux.c";
    var paths: std.ArrayList([]const u8) = .empty;
    for (find(b, directory, ".c")) |path| {
        if (!std.mem.endsWith(u8, path, foreign)) paths.append(b.allocator, path) catch @panic("OOM");
    }
    return paths.items;
}

pub fn join(b: *std.Build, lists: []const []const []const u8) []const []const u8 {
    return std.mem.concat(b.allocator, []const u8, lists) catch @panic("OOM");
}

fn walk(b: *std.Build, directory: []const u8, suffix: []const u8) ![]const []const u8 {
    const io = b.graph.io;
    const handle = try zig_api.openDirectory(b, directory);
    defer handle.close(io);
    zig_api.declareDirectoryInput(b, directory);
    // The allocator is an arena, and a completed walk has closed its subdirectories.
    var walker = try handle.walk(b.allocator);

    var paths: std.ArrayList([]const u8) = .empty;
    while (try walker.next(io)) |entry| {
        const path = b.pathJoin(&.{ directory, entry.path });
        if (entry.kind == .directory)
            zig_api.declareDirectoryInput(b, path)
        else if (std.mem.endsWith(u8, entry.basename, suffix))
            try paths.append(b.allocator, path);
    }
    std.mem.sort([]const u8, paths.items, {}, isBefore);
    return paths.items;
}

fn isBefore(_: void, left: []const u8, right: []const u8) bool {
    return std.mem.lessThan(u8, left, right);
}
