//! Adds the runtime and the Acton layer to Acton's base library. The entry point of each version,
//! VERSION/package.zig, obtains the configuration and calls this.

const std = @import("std");
const sources = @import("../sources.zig");
const Config = @import("../Config.zig");
const Runtime = @import("../Runtime.zig");

const Compile = std.Build.Step.Compile;

/// The state of base/build.zig at the installer's edit.
pub const Base = struct {
    builder: *std.Build,
    library: *Compile,
    /// The flags of base's C files.
    flags: []const []const u8,
    no_threads: bool,
    use_db: bool,

    /// The builder of this package, deps/acton-rts.
    pub fn getPackage(base: Base) *std.Build {
        return base.builder.dependency("acton_rts", .{}).builder;
    }

    pub fn getTarget(base: Base) std.Build.ResolvedTarget {
        return base.library.root_module.resolved_target.?;
    }
};

pub fn addRuntime(base: Base, config: Config) void {
    const runtime = Runtime.create(config.b, .{
        .config = config,
        .target = base.getTarget(),
        .threads = !base.no_threads,
        .libraries = getSharedLibraries(base),
    });
    runtime.library.lto = base.library.lto;
    runtime.linkInto(base.library.root_module);
    // The layer's headers include the runtime's, so std and every project need those too.
    base.library.installLibraryHeaders(runtime.library);
    base.library.root_module.addCMacro("ACTON_RTS_BASE", "1"); // See base/rts/VERSION/io.h.
    addLayer(base);
}

/// Zig instantiates a dependency once for each set of arguments. These equal base's, so that a
/// program builds and links one copy of each library.
fn getSharedLibraries(base: Base) []const *Compile {
    const b = base.builder;
    const arguments = .{ .target = base.getTarget(), .optimize = base.library.root_module.optimize.? };
    return b.allocator.dupe(*Compile, &.{
        b.dependency("libuv", arguments).artifact("uv"),
        b.dependency("libprotobuf_c", arguments).artifact("protobuf-c"),
        b.dependency("libyyjson", arguments).artifact("yyjson"),
        b.dependency("libmbedtls", arguments).artifact("mbedtls"),
    }) catch @panic("OOM");
}

/// The builtins include rts/rts.c. The other files of base/rts are optimized in Debug builds too.
fn addLayer(base: Base) void {
    const b = base.builder;
    const flags = sources.join(b, &.{ base.flags, &sources.flags, &.{
        "-O2",
        "-fno-sanitize=undefined",
        "-fno-stack-protector",
        "--system-header-prefix=builtin/",
        "--system-header-prefix=out/",
        "--system-header-prefix=../backend/",
    } });
    const has_database = base.use_db and !base.no_threads;
    for (sources.findC(b, "rts", base.getTarget().result)) |path| {
        if (!has_database and std.mem.startsWith(u8, path, "rts/database/")) continue;
        if (!std.mem.eql(u8, path, "rts/rts.c")) base.library.root_module.addCSourceFile(.{ .file = b.path(path), .flags = flags });
    }
    for (sources.find(b, "rts", ".h")) |path| base.library.installHeader(b.path(path), path);
}
