//! A validated choice of options for one target, and the C header that carries it.

const std = @import("std");
const table = @import("option_table.zig");
const Abi = @import("Abi.zig");
const Config = @This();

pub const version = "0.1.0";

/// An option as the user wrote it.
pub const Setting = struct { name: []const u8, value: []const u8 };

b: *std.Build,
/// Where the settings were written, for error messages.
origin: []const u8,
/// For each row of the table: a number, 0 or 1 for a flag, or the index of a choice.
values: [table.options.len]u64,
abi: Abi = .c,
/// Options that this build cannot set. They keep their defaults, and a program does not report them.
absent_options: []const []const u8 = &.{},
/// The values of table.layer_options, which a program reports with the others.
layer_settings: []const Setting = &.{},

/// Ends the build with a message if the settings or the target are not allowed.
pub fn resolve(b: *std.Build, origin: []const u8, settings: []const Setting, target: std.Target) Config {
    var config: Config = .{ .b = b, .origin = origin, .values = undefined };
    for (table.options, &config.values) |option, *value| value.* = parse(option.kind, option.default).?;

    var size_limit_chosen = false;
    for (settings) |setting| {
        const index = config.find(setting.name);
        const kind = table.options[index].kind;
        config.values[index] = parse(kind, setting.value) orelse
            config.fail("{s} cannot be \"{s}\": it must be {s}", .{ setting.name, setting.value, allowed(b, kind) });
        if (index == indexOf("gc_thread_local_size_limit")) size_limit_chosen = true;
    }
    if (!size_limit_chosen and config.get("gc_block_size") < 16384)
        config.values[indexOf("gc_thread_local_size_limit")] = 0;

    for (table.options, &config.values) |option, *value| {
        if (value.* != 0 or option.kind != .number) continue;
        value.* = switch (option.kind.number.zero orelse continue) {
            .value => |number| number,
            .block_size => config.get("gc_block_size"),
        };
    }
    config.checkConflicts();
    config.checkTarget(target);
    return config;
}

pub fn get(config: Config, comptime name: []const u8) u64 {
    return config.values[indexOf(name)];
}

pub fn is(config: Config, comptime name: []const u8, choice: []const u8) bool {
    return std.mem.eql(u8, config.text(indexOf(name)), choice);
}

/// The value in effect for a row, as a user would write it.
pub fn text(config: Config, index: usize) []const u8 {
    const value = config.values[index];
    return switch (table.options[index].kind) {
        .flag => if (value == 1) "true" else "false",
        .number => config.b.fmt("{d}", .{value}),
        .choice => |choices| choices[value],
    };
}

/// The values that an option of this kind takes, in words.
pub fn allowed(b: *std.Build, kind: table.Kind) []const u8 {
    switch (kind) {
        .flag => return "true or false",
        .choice => |choices| {
            const first = std.mem.join(b.allocator, ", ", choices[0 .. choices.len - 1]) catch @panic("OOM");
            return b.fmt("{s} or {s}", .{ first, choices[choices.len - 1] });
        },
        .number => |number| return if (number.bytes) "a number of bytes" else b.fmt("{s}{s} from {d} to {d}", .{
            if (number.zero != null) "0, or " else "",
            switch (number.shape) {
                .any => "an integer",
                .power_of_two => "a power of two",
                .multiple_of_16 => "a multiple of 16",
            },
            number.min,
            number.max,
        }),
    }
}

pub fn containsName(names: []const []const u8, name: []const u8) bool {
    for (names) |other| if (std.mem.eql(u8, other, name)) return true;
    return false;
}

fn indexOf(comptime name: []const u8) usize {
    return comptime for (table.options, 0..) |option, index| {
        if (std.mem.eql(u8, option.name, name)) break index;
    } else @compileError("no option named " ++ name);
}

fn parse(kind: table.Kind, written: []const u8) ?u64 {
    const choices: []const []const u8 = switch (kind) {
        .flag => &.{ "false", "true" },
        .choice => |choices| choices,
        .number => |number| return parseNumber(number, written),
    };
    for (choices, 0..) |choice, index| if (std.mem.eql(u8, choice, written)) return index;
    return null;
}

fn parseNumber(number: table.Number, written: []const u8) ?u64 {
    const value = std.fmt.parseUnsigned(u64, written, 10) catch return null;
    if (value == 0 and number.zero != null) return 0;
    if (value < number.min or value > number.max) return null;
    const well_shaped = switch (number.shape) {
        .any => true,
        .power_of_two => std.math.isPowerOfTwo(value),
        .multiple_of_16 => value % 16 == 0,
    };
    return if (well_shaped) value else null;
}

fn find(config: Config, name: []const u8) usize {
    if (containsName(&table.reserved, name) or std.mem.startsWith(u8, name, "acton_"))
        config.fail("{s} is reserved: the compiler's own flags set it", .{name});
    for (table.layer_options) |option| {
        if (name.len > 0 and std.mem.eql(u8, option.name, name))
            config.fail("{s} is an option only under Acton {s}", .{ name, option.acton_version });
    }

    var nearest: []const u8 = undefined;
    var nearest_distance: usize = std.math.maxInt(usize);
    for (table.options, 0..) |option, index| {
        if (std.mem.eql(u8, option.name, name)) {
            if (option.at_build) return index;
            config.fail("{s} is not a build option: set {s} when the program starts", .{ name, option.variable.? });
        }
        const distance = editDistance(name, option.name);
        if (option.at_build and distance < nearest_distance) {
            nearest = option.name;
            nearest_distance = distance;
        }
    }
    config.fail("unknown option \"{s}\"; the nearest is {s} (`acton-rts options` lists all)", .{ name, nearest });
}

fn editDistance(written: []const u8, known: []const u8) usize {
    var row: [64]usize = undefined;
    for (row[0 .. known.len + 1], 0..) |*cell, column| cell.* = column;
    for (written) |letter| {
        var diagonal = row[0];
        row[0] += 1;
        for (known, 1..) |known_letter, column| {
            const replaced = diagonal + @intFromBool(std.ascii.toLower(letter) != known_letter);
            diagonal = row[column];
            row[column] = @min(replaced, row[column] + 1, row[column - 1] + 1);
        }
    }
    return row[known.len];
}

fn checkConflicts(config: Config) void {
    const block_size = config.get("gc_block_size");
    if (block_size == 65536 and config.get("gc_mark_bit_per_object") == 1)
        config.fail("gc_block_size cannot be \"65536\" with gc_mark_bit_per_object: it must be at most 32768", .{});
    const size_limit = config.get("gc_thread_local_size_limit");
    if (size_limit > block_size / 2)
        config.fail("gc_thread_local_size_limit cannot be \"{d}\": it must be at most {d}, half of gc_block_size", .{ size_limit, block_size / 2 });
}

fn checkTarget(config: Config, target: std.Target) void {
    const triple = config.b.fmt("{t}-{t}-{t}", .{ target.cpu.arch, target.os.tag, target.abi });
    const linux = target.os.tag == .linux;
    const known_cpu = target.cpu.arch == .x86_64 or target.cpu.arch == .aarch64;
    if (!known_cpu or !(linux or target.os.tag == .macos) or target.ptrBitWidth() != 64)
        std.process.fatal("acton-rts does not support the target {s}: it needs Linux or macOS, on x86_64 or aarch64", .{triple});

    if (config.get("gc_disable_thp") == 1 and !linux)
        config.fail("gc_disable_thp cannot be \"true\" for {s}: it needs a Linux target", .{triple});

    const backend = config.text(indexOf("gc_dirty_tracking_backend"));
    if (config.is("gc_dirty_tracking_backend", "auto")) return;
    if (!linux or !target.isGnuLibC())
        config.fail("gc_dirty_tracking_backend cannot be \"{s}\" for {s}: it needs a Linux GNU target", .{ backend, triple });
    const glibc = target.os.version_range.linux.glibc;
    if (config.is("gc_dirty_tracking_backend", "userfaultfd") and glibc.order(.{ .major = 2, .minor = 34, .patch = 0 }) == .lt)
        config.fail("gc_dirty_tracking_backend cannot be \"{s}\" for glibc {d}.{d}: it needs 2.34 or newer, such as the target {s}.2.34", .{ backend, glibc.major, glibc.minor, triple });
}

fn fail(config: Config, comptime format: []const u8, arguments: anytype) noreturn {
    std.process.fatal("{s}: " ++ format, .{config.origin} ++ arguments);
}
