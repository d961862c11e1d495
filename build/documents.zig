//! Installs the manual, the files that it links to, and the licences.

const std = @import("std");
const sources = @import("sources.zig");

const destination = "share/doc/acton-rts";

const files = [_][]const u8{
    "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "telemetry/acton_rts.proto",
};

const third_party_licences = [_][2][]const u8{
    .{ "bdwgc", ".deps/bdwgc/README.md" },
    .{ "libuv", ".deps/libuv/LICENSE" },
    .{ "llhttp", ".deps/llhttp/vendor/llhttp/LICENSE-MIT" },
    .{ "mbedtls", ".deps/mbedtls/LICENSE" },
    .{ "mimalloc", ".deps/mimalloc/LICENSE" },
    .{ "protobuf-c", ".deps/protobuf-c/LICENSE" },
    .{ "yyjson", ".deps/yyjson/LICENSE" },
};

pub fn install(b: *std.Build) void {
    for (sources.join(b, &.{ &files, sources.find(b, "docs", ""), sources.find(b, "monitoring", "") })) |path|
        b.installFile(path, b.pathJoin(&.{ destination, path }));
    for (third_party_licences) |licence| b.installFile(licence[1], b.fmt(destination ++ "/LICENSE.{s}", .{licence[0]}));
}
