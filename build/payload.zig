//! Lays out share/acton-rts: the files that `acton-rts install` puts over a distribution.
//!
//! shared/ and VERSION/ hold each file at its path in the distribution. MANIFEST-VERSION lists
//! those of one Acton version, as paths below share/acton-rts.

const std = @import("std");
const bdwgc = @import("bdwgc.zig");
const sources = @import("sources.zig");
const Abi = @import("Abi.zig");
const Runtime = @import("Runtime.zig");

/// As in tools/install_versions.c.
pub const versions = [_]struct { name: []const u8, abi: Abi }{
    .{ .name = "0.33.0", .abi = .acton_0_33_0 },
    .{ .name = "0.29.1", .abi = .acton_0_29_1 },
};

const package = "deps/acton-rts";
const shared_directories = [_][]const u8{
    "gc", "rts", "telemetry", "include", bdwgc.root, ".deps/llhttp", ".deps/mimalloc",
};
const shared_files = [_][]const u8{
    "LICENSE",           "build/Abi.zig",         "build/Config.zig",       "build/Runtime.zig",
    "build/bdwgc.zig",   "build/headers.zig",     "build/option_table.zig", "build/glibc_routines.c",
    "build/sources.zig", "build/third_party.zig", "build/acton/attach.zig",
};

/// One directory of share/acton-rts.
const Tree = struct {
    b: *std.Build,
    files: *std.Build.Step.WriteFile,
    name: []const u8,
    paths: std.ArrayList([]const u8) = .empty,

    fn addPath(tree: *Tree, destination: []const u8) []const u8 {
        const path = tree.b.pathJoin(&.{ tree.name, destination });
        for (tree.paths.items) |other| {
            if (std.mem.eql(u8, other, path)) std.process.fatal("two source files are installed as {s}", .{path});
        }
        tree.paths.append(tree.b.allocator, path) catch @panic("OOM");
        return path;
    }

    fn writeFile(tree: *Tree, destination: []const u8, text: []const u8) void {
        _ = tree.files.add(tree.addPath(destination), text);
    }

    fn copyFile(tree: *Tree, source: []const u8, destination: []const u8) void {
        _ = tree.files.addCopyFile(tree.b.path(source), tree.addPath(destination));
    }

    fn copyIntoPackage(tree: *Tree, source: []const u8) void {
        tree.copyFile(source, tree.b.pathJoin(&.{ package, source }));
    }

    /// Merges the subdirectories named after the tree's version into their parents, and omits
    /// those of other versions.
    fn copyFlattened(tree: *Tree, source: []const u8, destination: []const u8) void {
        const b = tree.b;
        for (sources.find(b, source, "")) |path| {
            const flattened = std.mem.replaceOwned(u8, b.allocator, path, b.fmt("/{s}/", .{tree.name}), "/") catch @panic("OOM");
            if (!isInVersionDirectory(b, flattened)) tree.copyFile(path, b.pathJoin(&.{ destination, flattened[source.len + 1 ..] }));
        }
    }
};

fn isInVersionDirectory(b: *std.Build, path: []const u8) bool {
    for (versions) |version| if (std.mem.find(u8, path, b.fmt("/{s}/", .{version.name})) != null) return true;
    return false;
}

fn addSharedFiles(tree: *Tree) void {
    const b = tree.b;
    for (shared_directories) |directory| for (sources.find(b, directory, "")) |path| tree.copyIntoPackage(path);
    for (shared_files) |path| tree.copyIntoPackage(path);
    tree.copyFile("build/acton/libgc.zig", "deps/libgc/build.zig");
    for (Runtime.bdwgcHeaders(b)) |path| tree.copyFile(path, b.pathJoin(&.{ "deps/libgc/include", std.fs.path.basename(path) }));
}

fn addVersionFiles(tree: *Tree) void {
    const b = tree.b;
    const version = tree.name;
    tree.copyFlattened("base", "base");
    tree.copyFlattened("stdlib", "base/src/acton");
    for (sources.find(b, b.fmt("build/acton/{s}", .{version}), "")) |path| {
        if (std.mem.endsWith(u8, path, "/libgc_options.zig"))
            tree.copyFile(path, "deps/libgc/libgc_options.zig")
        else
            tree.copyIntoPackage(path);
    }
    tree.writeFile(package ++ "/build/selected_version.zig", b.fmt(
        \\pub const zig_api = @import("acton/{s}/zig_api.zig");
        \\
    , .{version}));
    tree.writeFile(package ++ "/build.zig", b.fmt(
        \\// The package has no artifact of its own: base/build.zig calls attachRuntime().
        \\pub fn build(_: *@import("std").Build) void {{}}
        \\pub const attachRuntime = @import("build/acton/{s}/package.zig").attachRuntime;
        \\
    , .{version}));
}

pub fn install(b: *std.Build) *std.Build.Step {
    const files = b.addWriteFiles();
    var shared: Tree = .{ .b = b, .files = files, .name = "shared" };
    addSharedFiles(&shared);
    for (versions) |version| {
        var tree: Tree = .{ .b = b, .files = files, .name = version.name };
        addVersionFiles(&tree);
        const lines = sources.join(b, &.{ shared.paths.items, tree.paths.items, &.{""} });
        _ = files.add(b.fmt("MANIFEST-{s}", .{version.name}), std.mem.join(b.allocator, "\n", lines) catch @panic("OOM"));
        const self_check = b.fmt("self_check/{s}.act", .{version.name});
        _ = files.addCopyFile(b.path(b.pathJoin(&.{ "tools", self_check })), self_check);
    }
    return &b.addInstallDirectory(.{
        .source_dir = files.getDirectory(),
        .install_dir = .prefix,
        .install_subdir = "share/acton-rts",
    }).step;
}
