//! A Zig allocator over the collected heap, for the parts of Acton's base that are in Zig.

const std = @import("std");
const Alignment = std.mem.Alignment;

extern fn acton_malloc(size: usize) [*]u8;

/// What every object is aligned to.
const granule = 16;

pub fn allocator() std.mem.Allocator {
    return .{ .ptr = undefined, .vtable = &.{
        .alloc = alloc,
        .resize = std.mem.Allocator.noResize,
        .remap = std.mem.Allocator.noRemap,
        .free = std.mem.Allocator.noFree,
    } };
}

fn alloc(_: *anyopaque, len: usize, alignment: Alignment, _: usize) ?[*]u8 {
    // A pointer into an object keeps it alive. The byte at the end lets Acton treat text as a C string.
    const slack = alignment.toByteUnits() -| granule;
    return @ptrFromInt(alignment.forward(@intFromPtr(acton_malloc(len +| slack +| 1))));
}
