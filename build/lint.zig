//! Writes the compiler flags that clang-tidy needs, one a line, to zig-out/lint/.
//! VERSION/include there has the configuration headers for that Acton version's layer.

const std = @import("std");
const bdwgc = @import("bdwgc.zig");
const headers = @import("headers.zig");
const payload = @import("payload.zig");
const programs = @import("programs.zig");
const sources = @import("sources.zig");
const Runtime = @import("Runtime.zig");

pub fn declare(runtime: Runtime) void {
    const b = runtime.b;
    const files = b.addWriteFiles();
    _ = files.addCopyDirectory(runtime.generated_headers, "include", .{});
    for (runtime.libraries) |library| _ = files.addCopyDirectory(library.getEmittedIncludeTree(), "include", .{});

    const flags = sources.join(b, &.{ &sources.flags, &.{
        "-I.",
        "-Iinclude",
        "-isystem" ++ bdwgc.root ++ "/include",
        b.fmt("-isystem{s}/lint/include", .{b.install_path}),
    } });
    _ = files.add("other", joinLines(b, flags));
    var test_flags = flags;
    for (programs.layer_include_paths) |path| test_flags = sources.join(b, &.{ test_flags, &.{b.fmt("-I{s}", .{path})} });
    _ = files.add("test", joinLines(b, test_flags));
    _ = files.add("collector", joinLines(b, sources.join(b, &.{ flags, bdwgc.defines(runtime.options.config, true) })));
    for (payload.versions) |version| {
        var config = runtime.options.config;
        config.abi = version.abi;
        _ = files.addCopyDirectory(headers.generate(config, true), b.pathJoin(&.{ version.name, "include" }), .{});
    }

    const install = b.addInstallDirectory(.{ .source_dir = files.getDirectory(), .install_dir = .prefix, .install_subdir = "lint" });
    b.step("lint-flags", "Write the flags for clang-tidy").dependOn(&install.step);
}

fn joinLines(b: *std.Build, flags: []const []const u8) []const u8 {
    return std.mem.join(b.allocator, "\n", flags) catch @panic("OOM");
}
