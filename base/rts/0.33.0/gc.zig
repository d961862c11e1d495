//! Zig allocators over the collected heap, for the parts of Acton's base that are in Zig.

const std = @import("std");
const Alignment = std.mem.Alignment;

extern fn acton_malloc(size: usize) ?[*]u8;
extern fn acton_malloc_atomic(size: usize) ?[*]u8;

/// What every object is aligned to.
const granule = 16;

/// Its memory is scanned. A store of a heap pointer into it needs the barrier of wbar.zig.
pub fn allocator() std.mem.Allocator {
    return wrapFunction(acton_malloc);
}

/// Its memory is neither zeroed nor scanned.
pub fn atomicAllocator() std.mem.Allocator {
    return wrapFunction(acton_malloc_atomic);
}

fn wrapFunction(comptime allocate: fn (usize) callconv(.c) ?[*]u8) std.mem.Allocator {
    const functions = struct {
        fn alloc(_: *anyopaque, len: usize, alignment: Alignment, _: usize) ?[*]u8 {
            // A pointer into an object keeps it alive.
            const start = allocate(len +| (alignment.toByteUnits() -| granule)) orelse return null;
            return @ptrFromInt(alignment.forward(@intFromPtr(start)));
        }

        fn resize(_: *anyopaque, memory: []u8, _: Alignment, new_len: usize, _: usize) bool {
            return new_len <= memory.len;
        }
    };
    return .{ .ptr = undefined, .vtable = &.{
        .alloc = functions.alloc,
        .resize = functions.resize,
        .remap = std.mem.Allocator.noRemap,
        .free = std.mem.Allocator.noFree,
    } };
}
