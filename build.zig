//! Builds the runtime without Acton. Run it as `scripts/zig build`, which also obtains .deps/.

const std = @import("std");
const bdwgc_tests = @import("build/bdwgc_tests.zig");
const bench = @import("build/bench.zig");
const c_package = @import("build/c_package.zig");
const documents = @import("build/documents.zig");
const lint = @import("build/lint.zig");
const payload = @import("build/payload.zig");
const programs = @import("build/programs.zig");
const sources = @import("build/sources.zig");
const table = @import("build/option_table.zig");
const third_party = @import("build/third_party.zig");
const Config = @import("build/Config.zig");
const Runtime = @import("build/Runtime.zig");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.option(std.builtin.OptimizeMode, "optimize", "Default: ReleaseFast") orelse .ReleaseFast;
    const no_threads = b.option(bool, "no_threads", "Run all actors on the main thread") orelse false;
    const assertions = b.option(bool, "assertions", "Check invariants, BDWGC's too") orelse false;
    const sanitizer = b.option(Runtime.Sanitizer, "sanitize", "Instrument our code") orelse .none;
    const write_barrier = b.option(bool, "write_barrier", "Use Acton 0.33.0's layouts and write barrier, for tests") orelse false;

    var config = Config.resolve(b, "-D", settings(b), target.result);
    if (write_barrier) config.abi = .acton_0_33_0;
    const runtime = Runtime.create(b, .{
        .config = config,
        .target = target,
        .optimize = optimize,
        .threads = !no_threads,
        .assertions = assertions,
        .sanitizer = sanitizer,
        .libraries = third_party.sharedWithActon(b, target),
    });
    c_package.install(runtime);
    documents.install(b);

    const tool = runtime.newProgram("acton-rts");
    runtime.addSources(tool.root_module, sources.findC(b, "tools", target.result));
    const install_tool = b.step("bin/acton-rts", "Build the command and the files that it installs");
    install_tool.dependOn(&b.addInstallArtifact(tool, .{}).step);
    install_tool.dependOn(payload.install(b));
    b.getInstallStep().dependOn(install_tool);

    programs.declare(runtime);
    bdwgc_tests.declare(runtime);
    bench.declare(runtime);
    lint.declare(runtime);

    const generated = b.addInstallDirectory(.{ .source_dir = runtime.generated_headers, .install_dir = .header, .install_subdir = "acton-rts" });
    b.step("headers", "Generate the configuration headers").dependOn(&generated.step);
}

/// Every -D option that nothing has claimed, so that a misspelt one gets our message.
fn settings(b: *std.Build) []const Config.Setting {
    var found: std.ArrayList(Config.Setting) = .empty;
    var given = b.user_input_options.valueIterator();
    while (given.next()) |option| {
        if (option.used) continue;
        found.append(b.allocator, .{ .name = option.name, .value = switch (option.value) {
            .flag => std.process.fatal("-D: {s} needs a value", .{option.name}),
            .scalar => |value| value,
            else => std.process.fatal("-D: {s} is given twice", .{option.name}),
        } }) catch @panic("OOM");
    }
    for (table.options) |option| {
        if (!option.at_build) continue;
        _ = b.option([]const u8, option.name, b.fmt("{s} (default: {s})", .{ option.summary, option.default }));
    }
    return found.items;
}
