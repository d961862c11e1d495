//! Generates the C headers that derive from the table of options.

const std = @import("std");
const table = @import("option_table.zig");
const Config = @import("Config.zig");

/// Returns a directory with acton_rts_config.h and acton_rts_options.h.
pub fn generate(config: Config, threads: bool) std.Build.LazyPath {
    const files = config.b.addWriteFiles();
    _ = files.add("acton_rts_config.h", configHeader(config, threads) catch @panic("OOM"));
    _ = files.add("acton_rts_options.h", optionsHeader(config) catch @panic("OOM"));
    return files.getDirectory();
}

fn configHeader(config: Config, threads: bool) ![]const u8 {
    const allocator = config.b.allocator;
    var out: std.ArrayList(u8) = .empty;
    try out.print(allocator,
        \\// The build options in effect. Generated.
        \\#pragma once
        \\
        \\#define RTS_CFG_VERSION "{s}"
        \\#define RTS_CFG_THREADS {d}
        \\#define RTS_CFG_ACTOR_HEADER_BYTES {d}
        \\#define RTS_CFG_STEP_OFFSET {d}
        \\#define RTS_CFG_WRITE_BARRIER {d}
        \\
    , .{
        Config.version,
        @intFromBool(threads),
        config.abi.actor_header_bytes,
        config.abi.step_offset,
        @intFromBool(config.abi.has_write_barrier),
    });
    for (table.options, config.values, 0..) |option, value, index| {
        if (!option.at_build) continue;
        try out.print(allocator, "#define RTS_CFG_{s} ", .{try std.ascii.allocUpperString(allocator, option.name)});
        if (option.kind == .choice)
            try out.print(allocator, "\"{s}\"\n", .{config.text(index)})
        else
            try out.print(allocator, "{d}{s}\n", .{ value, if (value > std.math.maxInt(i32)) "ULL" else "" });
    }
    return out.items;
}

fn optionsHeader(config: Config) ![]const u8 {
    const b = config.b;
    var out: std.ArrayList(u8) = .empty;
    try out.appendSlice(b.allocator,
        \\// The table of options, as C macros. Generated.
        \\#pragma once
        \\
        \\// X(name or "", variable or "", default, allowed values, summary)
        \\#define RTS_OPTIONS(X)
    );
    for (table.options) |option| {
        try out.print(b.allocator, " \\\n    X(\"{s}\", \"{s}\", \"{s}\", \"{s}\", \"{s}\")", .{
            if (option.at_build) option.name else "", option.variable orelse "", option.default,
            Config.allowed(b, option.kind),           option.summary,
        });
    }
    for (table.layer_options) |option| {
        try out.print(b.allocator, " \\\n    X(\"{s}\", \"{s}\", \"{s}\", \"{s}\", \"Acton {s} only: {s}\")", .{
            option.name, option.variable, option.default, option.values, option.acton_version, option.summary,
        });
    }
    try out.appendSlice(b.allocator,
        \\
        \\
        \\// X(member of gc_settings, variable, value in this build, min, max, whether it is in bytes)
        \\#define RTS_VARIABLES(X)
    );
    for (table.options, config.values) |option, value| {
        const variable = option.variable orelse continue;
        const range: table.Number = if (option.kind == .number) option.kind.number else .{ .max = 1 };
        try out.print(b.allocator, " \\\n    X({s}, \"{s}\", {d}ULL, {d}ULL, {d}ULL, {})", .{
            option.name["gc_".len..], variable, value, range.min, range.max, range.bytes,
        });
    }
    try out.appendSlice(b.allocator,
        \\
        \\
        \\// X(name, value in this build)
        \\#define RTS_OPTION_VALUES(X)
    );
    for (table.options, 0..) |option, index| {
        if (!option.at_build or Config.containsName(config.absent_options, option.name)) continue;
        try out.print(b.allocator, " \\\n    X(\"{s}\", \"{s}\")", .{ option.name, config.text(index) });
    }
    for (config.layer_settings) |setting| try out.print(b.allocator, " \\\n    X(\"{s}\", \"{s}\")", .{ setting.name, setting.value });
    try out.append(b.allocator, '\n');
    return out.items;
}
