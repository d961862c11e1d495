//! The runtime as one static library: BDWGC, gc/, rts/ and telemetry/.

const std = @import("std");
const bdwgc = @import("bdwgc.zig");
const headers = @import("headers.zig");
const sources = @import("sources.zig");
const third_party = @import("third_party.zig");
const zig_api = @import("selected_version.zig").zig_api;
const Config = @import("Config.zig");
const Runtime = @This();

const Compile = std.Build.Step.Compile;

const directories = [_][]const u8{ "gc", "rts", "telemetry" };

/// For code off the hot paths, which would only slow every link of a release build.
const no_lto = "-fno-lto";

/// BDWGC cannot detect musl. On aarch64 it would not even find the program's static data.
const musl_defines = [_][]const u8{ "-DNO_GETCONTEXT", "-DSEARCH_FOR_DATA_START=" };

pub const Sanitizer = enum { none, undefined, thread };

pub const Options = struct {
    config: Config,
    target: std.Build.ResolvedTarget,
    optimize: zig_api.Optimize = zig_api.optimize_fast,
    threads: bool,
    assertions: bool = false,
    sanitizer: Sanitizer = .none,
    /// libuv and the other libraries that Acton has too.
    libraries: []const *Compile,
};

b: *std.Build,
options: Options,
generated_headers: std.Build.LazyPath,
/// Every library that the runtime calls.
libraries: []const *Compile,
library: *Compile,
/// For executables that Zig links against glibc; see glibc_routines.c.
glibc_routines: ?*Compile,

pub fn create(b: *std.Build, options: Options) Runtime {
    const target = options.target.result;
    var runtime: Runtime = .{
        .b = b,
        .options = options,
        .generated_headers = headers.generate(options.config, options.threads),
        .libraries = std.mem.concat(b.allocator, *Compile, &.{ options.libraries, &.{third_party.llhttp(b, options.target)} }) catch @panic("OOM"),
        .library = undefined,
        .glibc_routines = if (target.isGnuLibC() and options.sanitizer != .thread) glibcRoutines(b, options.target) else null,
    };
    const module = runtime.newModule();
    module.addCSourceFiles(.{
        .root = b.path(bdwgc.root),
        .files = bdwgc.files(b, target),
        .flags = sources.join(b, &.{
            bdwgc.defines(options.config, options.assertions),
            &bdwgc.own_flags,
            &.{no_lto},
            if (target.isMuslLibC()) &musl_defines else &.{},
        }),
    });
    for (directories) |directory| runtime.addSources(module, sources.findC(b, directory, target));
    // A program's first use of malloc takes this from the archive, which precedes libc.
    if (options.config.is("malloc", "mimalloc")) module.addObject(third_party.mimalloc(b, options.target));
    runtime.library = b.addLibrary(.{ .name = "acton-rts", .root_module = module });
    runtime.installHeaders();
    return runtime;
}

fn glibcRoutines(b: *std.Build, target: std.Build.ResolvedTarget) *Compile {
    const module = b.createModule(.{ .target = target, .optimize = zig_api.optimize_fast, .omit_frame_pointer = true, .pic = true });
    module.addCSourceFile(.{ .file = b.path("build/glibc_routines.c"), .flags = &(sources.flags ++ .{ "-fno-builtin", "-fno-plt" }) });
    return b.addLibrary(.{ .name = "glibc-routines", .root_module = module });
}

fn installHeaders(runtime: Runtime) void {
    const b = runtime.b;
    runtime.library.installHeadersDirectory(runtime.generated_headers, "", .{});
    for (sources.find(b, "include", ".h")) |path| runtime.library.installHeader(b.path(path), path["include/".len..]);
    for (directories) |directory| {
        for (sources.find(b, directory, ".h")) |path| runtime.library.installHeader(b.path(path), path);
    }
}

/// BDWGC's public headers.
pub fn bdwgcHeaders(b: *std.Build) []const []const u8 {
    var paths: std.ArrayList([]const u8) = .empty;
    for (sources.find(b, bdwgc.root ++ "/include", ".h")) |path| {
        if (std.mem.eql(u8, std.fs.path.dirname(path).?, bdwgc.root ++ "/include")) paths.append(b.allocator, path) catch @panic("OOM");
    }
    return paths.items;
}

/// A module that sees the runtime's headers and links the libraries that it calls.
pub fn newModule(runtime: Runtime) *std.Build.Module {
    const b = runtime.b;
    const module = b.createModule(.{
        .target = runtime.options.target,
        .optimize = runtime.options.optimize,
        .link_libc = true,
        .omit_frame_pointer = false,
        .sanitize_c = if (runtime.options.sanitizer == .undefined) .full else .off,
        .sanitize_thread = runtime.options.sanitizer == .thread,
    });
    module.addIncludePath(b.path("."));
    module.addIncludePath(b.path("include"));
    module.addIncludePath(runtime.generated_headers);
    module.addSystemIncludePath(b.path(bdwgc.root ++ "/include"));
    for (runtime.libraries) |library| module.linkLibrary(library);
    return module;
}

/// Adds C files of ours. Those of the collector and its tests see BDWGC as it sees itself.
pub fn addSources(runtime: Runtime, module: *std.Build.Module, paths: []const []const u8) void {
    const b = runtime.b;
    const options = runtime.options;
    for (paths) |path| {
        const collector = std.mem.startsWith(u8, path, "gc/") or std.mem.startsWith(u8, path, "test/gc/");
        module.addCSourceFile(.{ .file = b.path(path), .flags = sources.join(b, &.{
            &sources.flags,
            if (options.assertions) &.{"-UNDEBUG"} else &.{},
            if (std.mem.startsWith(u8, path, "telemetry/")) &.{no_lto} else &.{},
            if (collector) bdwgc.defines(options.config, options.assertions) else &.{},
        }) });
    }
}

/// Links the runtime into a module that ends up in an executable.
pub fn linkInto(runtime: Runtime, module: *std.Build.Module) void {
    module.linkLibrary(runtime.library);
    if (runtime.glibc_routines) |routines| module.linkLibrary(routines);
}

/// An executable that links the runtime. The caller adds its sources.
pub fn newProgram(runtime: Runtime, name: []const u8) *Compile {
    const module = runtime.newModule();
    runtime.linkInto(module);
    const program = runtime.b.addExecutable(.{ .name = name, .root_module = module });
    program.forceUndefinedSymbol(if (runtime.options.target.result.os.tag == .macos) "_malloc" else "malloc");
    return program;
}
