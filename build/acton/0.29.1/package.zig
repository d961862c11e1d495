//! Builds the runtime inside Acton 0.29.1, as the package deps/acton-rts of a distribution.
//!
//! Zig makes one copy of Acton's base for each set of options that it is asked with, so the
//! application's options cannot be passed down. They are read here from the root project's
//! Build.act instead, which is in Zig's working directory.

const std = @import("std");
const attach = @import("../attach.zig");
const build_act = @import("build_act.zig");
const Config = @import("../../Config.zig");

/// Called by base/build.zig.
pub fn attachRuntime(base: attach.Base) void {
    const b = base.getPackage();
    var config = Config.resolve(b, "Build.act", readProjectSettings(b), base.getTarget().result);
    config.abi = .acton_0_29_1;
    dropStaleTestResults(config) catch |err| std.process.fatal("cannot update out/: {t}", .{err});
    attach.addRuntime(base, config);
    shareObjectsBetweenProjects(b);
}

/// Zig reaches a dependency as PROJECT/../../DIST/deps/NAME, and that spelling becomes part of its
/// objects' cache keys. With the path resolved, a new project reuses what another has compiled.
fn shareObjectsBetweenProjects(b: *std.Build) void {
    const deps = b.pathFromRoot("..");
    var dependencies = b.graph.dependency_cache.valueIterator();
    while (dependencies.next()) |dependency| {
        const builder = dependency.*.builder;
        const resolved = builder.pathFromRoot(".");
        if (std.mem.startsWith(u8, resolved, deps)) builder.build_root.path = resolved;
    }
}

fn readProjectSettings(b: *std.Build) []const Config.Setting {
    const source = std.Io.Dir.cwd().readFileAlloc(b.graph.io, "Build.act", b.allocator, .unlimited) catch |err| switch (err) {
        error.FileNotFound => return &.{},
        else => std.process.fatal("cannot read Build.act: {t}", .{err}),
    };
    const entries = switch (build_act.parse(b.allocator, source)) {
        .settings => |entries| entries,
        .problem => |problem| std.process.fatal("Build.act:{d}: {s}", .{ problem.line, problem.message }),
    };
    const settings = b.allocator.alloc(Config.Setting, entries.len) catch @panic("OOM");
    for (settings, entries) |*setting, entry| setting.* = .{ .name = entry.name, .value = entry.value };
    return settings;
}

/// `acton test` reads its cache after the build, by a key that ignores options and runtime.
fn dropStaleTestResults(config: Config) !void {
    const b = config.b;
    const io = b.graph.io;
    const project = std.Io.Dir.cwd();
    const installed = try b.build_root.handle.statFile(io, "build.zig", .{});
    const stamp = b.fmt("{d} {any}\n", .{ installed.mtime.nanoseconds, config.values });

    const stamp_path = "out/acton-rts.stamp";
    const previous = project.readFileAlloc(io, stamp_path, b.allocator, .unlimited) catch "";
    if (std.mem.eql(u8, previous, stamp)) return;
    project.deleteFile(io, "out/test/cache.json") catch |err| if (err != error.FileNotFound) return err;
    try project.createDirPath(io, "out");
    try project.writeFile(io, .{ .sub_path = stamp_path, .data = stamp });
}
