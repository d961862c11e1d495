//! Builds the runtime inside Acton 0.33.0, as the package deps/acton-rts of a distribution.
//!
//! The compiler passes the application's options down to base/build.zig, which applies Acton's
//! defaults, validates the values and forwards them here.

const std = @import("std");
const attach = @import("../attach.zig");
const sources = @import("../../sources.zig");
const table = @import("../../option_table.zig");
const Config = @import("../../Config.zig");

/// The options that base does not have. Acton's builder links mimalloc by itself, and the write
/// barrier is the only dirty tracking backend.
const absent_options = [_][]const u8{ "malloc", "gc_dirty_tracking_backend" };

/// Called by base/build.zig. `option_values` has a field for each other option, an integer or a bool.
pub fn attachRuntime(base: attach.Base, gc_mode: []const u8, option_values: anytype) void {
    const b = base.getPackage();
    var config = Config.resolve(b, "Build.act", convertOptions(b, option_values), base.getTarget().result);
    config.abi = .acton_0_33_0;
    config.absent_options = &absent_options;
    config.layer_settings = b.allocator.dupe(Config.Setting, &.{.{ .name = "gc_mode", .value = gc_mode }}) catch @panic("OOM");
    attach.addRuntime(base, config);
    base.library.root_module.addCSourceFile(.{ .file = b.path("build/acton/0.33.0/gc_config.c"), .flags = &sources.flags });
}

/// A missing field is a compile error here, and Config.resolve() rejects an unknown one.
fn convertOptions(b: *std.Build, option_values: anytype) []const Config.Setting {
    const Values = @TypeOf(option_values);
    comptime for (table.options) |option| {
        if (option.at_build and !@hasField(Values, option.name) and !Config.containsName(&absent_options, option.name))
            @compileError("base/build.zig does not forward the option " ++ option.name);
    };
    var settings: std.ArrayList(Config.Setting) = .empty;
    inline for (@typeInfo(Values).@"struct".field_names) |name|
        settings.append(b.allocator, .{ .name = name, .value = b.fmt("{}", .{@field(option_values, name)}) }) catch @panic("OOM");
    return settings.items;
}
