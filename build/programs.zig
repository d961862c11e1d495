//! Declares a step for each test program and example. `zig build test/gc/alloc_test` makes
//! zig-out/test/gc/alloc_test.

const std = @import("std");
const sources = @import("sources.zig");
const Runtime = @import("Runtime.zig");

/// For the tests that include files of the Acton layer. They follow the core's include paths.
pub const layer_include_paths = [_][]const u8{ "base", "base/src/acton" };

pub fn declare(runtime: Runtime) void {
    const b = runtime.b;
    const all = b.step("programs", "Build every test program and example");
    const paths = sources.findC(b, "test", runtime.options.target.result);
    for (paths) |path| if (isProgram(path)) all.dependOn(declareWithHelpers(runtime, path, paths));
    for (sources.find(b, "examples", ".c")) |path| all.dependOn(declareSingle(runtime, path));
}

fn isProgram(path: []const u8) bool {
    return std.mem.endsWith(u8, path, "_test.c") or std.mem.endsWith(u8, path, "_main.c");
}

/// The other C files beside a program are its helpers. They are linked from an archive, so that it
/// gets only those that it calls.
fn declareWithHelpers(runtime: Runtime, path: []const u8, paths: []const []const u8) *std.Build.Step {
    const b = runtime.b;
    const directory = std.fs.path.dirname(path).?;
    const program = runtime.newProgram(std.fs.path.stem(path));
    runtime.addSources(program.root_module, &.{path});
    for (layer_include_paths) |include_path| program.root_module.addIncludePath(b.path(include_path));
    if (std.mem.endsWith(u8, path, "_test.c")) runtime.addSources(program.root_module, &.{"test/check.c"});

    const helpers = runtime.newModule();
    var has_helpers = false;
    for (paths) |other| {
        if (isProgram(other) or !std.mem.eql(u8, std.fs.path.dirname(other).?, directory)) continue;
        runtime.addSources(helpers, &.{other});
        has_helpers = true;
    }
    if (has_helpers) program.root_module.linkLibrary(b.addLibrary(.{ .name = "helpers", .root_module = helpers }));
    return install(b, program, directory);
}

/// A program of one C file.
pub fn declareSingle(runtime: Runtime, path: []const u8) *std.Build.Step {
    const program = runtime.newProgram(std.fs.path.stem(path));
    runtime.addSources(program.root_module, &.{path});
    return install(runtime.b, program, std.fs.path.dirname(path).?);
}

pub fn install(b: *std.Build, program: *std.Build.Step.Compile, directory: []const u8) *std.Build.Step {
    const step = b.step(b.pathJoin(&.{ directory, program.name }), "Build this program");
    step.dependOn(&b.addInstallArtifact(program, .{ .dest_dir = .{ .override = .{ .custom = directory } } }).step);
    return step;
}
