//! Builds the pinned libraries in .deps/, other than BDWGC. They do not depend on our options, so
//! every configuration shares them.

const std = @import("std");
const sources = @import("sources.zig");
const zig_api = @import("selected_version.zig").zig_api;

const Target = std.Build.ResolvedTarget;
const Compile = std.Build.Step.Compile;

/// The libraries that Acton has too. Inside an Acton build its copies take their place.
pub fn sharedWithActon(b: *std.Build, target: Target) []const *Compile {
    return b.allocator.dupe(*Compile, &.{ libuv(b, target), protobufC(b, target), yyjson(b, target), mbedtls(b, target) }) catch @panic("OOM");
}

pub fn llhttp(b: *std.Build, target: Target) *Compile {
    const root = ".deps/llhttp/vendor/llhttp";
    const library = newLibrary(b, target, "llhttp", root, &.{ "build/c/llhttp.c", "src/native/api.c", "src/native/http.c" }, &.{});
    library.root_module.addIncludePath(b.path(root ++ "/build"));
    library.installHeader(b.path(root ++ "/build/llhttp.h"), "llhttp.h");
    return library;
}

/// An object that replaces malloc in the executable that it is linked into.
pub fn mimalloc(b: *std.Build, target: Target) *Compile {
    const module = newModule(b, target);
    module.addIncludePath(b.path(".deps/mimalloc/include"));
    module.addCSourceFile(.{ .file = b.path(".deps/mimalloc/src/static.c"), .flags = sources.join(b, &.{
        &.{ "-DMI_MALLOC_OVERRIDE", "-DMI_STATIC_LIB", "-fno-builtin-malloc", "-Wno-date-time" },
        if (target.result.os.tag == .macos) &.{"-DMI_OSX_ZONE=1"} else &.{"-ftls-model=initial-exec"},
        if (target.result.isMuslLibC()) &.{"-DMI_LIBC_MUSL=1"} else &.{},
    }) });
    return b.addObject(.{ .name = "mimalloc", .root_module = module });
}

fn libuv(b: *std.Build, target: Target) *Compile {
    const macos = target.result.os.tag == .macos;
    const flags = sources.join(b, &.{
        &.{ "-fno-strict-aliasing", "-D_FILE_OFFSET_BITS=64", "-D_LARGEFILE_SOURCE" },
        if (macos) &.{ "-D_DARWIN_UNLIMITED_SELECT=1", "-D_DARWIN_USE_64_BIT_INODE=1" } else &.{"-D_GNU_SOURCE"},
    });
    const library = newLibrary(b, target, "uv", ".deps/libuv/src", sources.join(b, &.{
        &.{
            "fs-poll.c",                "idna.c",             "inet.c",             "random.c",                 "strscpy.c",
            "strtok.c",                 "thread-common.c",    "threadpool.c",       "timer.c",                  "uv-common.c",
            "uv-data-getter-setters.c", "version.c",          "unix/async.c",       "unix/core.c",              "unix/dl.c",
            "unix/fs.c",                "unix/getaddrinfo.c", "unix/getnameinfo.c", "unix/loop-watcher.c",      "unix/loop.c",
            "unix/pipe.c",              "unix/poll.c",        "unix/proctitle.c",   "unix/random-devurandom.c", "unix/signal.c",
            "unix/stream.c",            "unix/tcp.c",         "unix/thread.c",      "unix/tty.c",               "unix/udp.c",
        },
        if (macos)
            &.{ "unix/bsd-ifaddrs.c", "unix/darwin-proctitle.c", "unix/darwin.c", "unix/fsevents.c", "unix/kqueue.c", "unix/random-getentropy.c" }
        else
            &.{ "unix/linux.c", "unix/procfs-exepath.c", "unix/random-getrandom.c", "unix/random-sysctl-linux.c" },
    }), flags);
    // It blocks signals around fork(), which waits for malloc's locks. A stopped thread may hold
    // one, so the collector's signal has to get through. Acton's libuv is patched to that end.
    library.root_module.addCSourceFile(.{
        .file = b.path(".deps/libuv/src/unix/process.c"),
        .flags = sources.join(b, &.{ flags, if (macos) &.{} else &.{"-Dpthread_sigmask=GC_pthread_sigmask"} }),
    });
    library.root_module.addIncludePath(b.path(".deps/libuv/include"));
    library.installHeadersDirectory(b.path(".deps/libuv/include"), "", .{});
    return library;
}

fn protobufC(b: *std.Build, target: Target) *Compile {
    const library = newLibrary(b, target, "protobuf-c", ".deps/protobuf-c/protobuf-c", &.{"protobuf-c.c"}, &.{});
    library.installHeadersDirectory(b.path(".deps/protobuf-c/protobuf-c"), "protobuf-c", .{});
    return library;
}

fn yyjson(b: *std.Build, target: Target) *Compile {
    const library = newLibrary(b, target, "yyjson", ".deps/yyjson/src", &.{"yyjson.c"}, &.{ "-DYYJSON_DISABLE_READER=1", "-DYYJSON_DISABLE_UTILS=1" });
    library.installHeadersDirectory(b.path(".deps/yyjson/src"), "", .{});
    return library;
}

fn mbedtls(b: *std.Build, target: Target) *Compile {
    const library = newLibrary(b, target, "mbedtls", ".", sources.find(b, ".deps/mbedtls/library", ".c"), &.{});
    library.root_module.addIncludePath(b.path(".deps/mbedtls/include"));
    library.installHeadersDirectory(b.path(".deps/mbedtls/include"), "", .{});
    return library;
}

fn newLibrary(b: *std.Build, target: Target, name: []const u8, root: []const u8, files: []const []const u8, flags: []const []const u8) *Compile {
    const module = newModule(b, target);
    module.addIncludePath(b.path(root));
    module.addCSourceFiles(.{ .root = b.path(root), .files = files, .flags = flags });
    return b.addLibrary(.{ .name = name, .root_module = module });
}

fn newModule(b: *std.Build, target: Target) *std.Build.Module {
    return b.createModule(.{ .target = target, .optimize = zig_api.optimize_fast, .link_libc = true, .pic = true });
}
