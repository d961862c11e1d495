//! GC_STORE() of gc/barrier.h, for the parts of Acton's builtins that are in Zig.

/// struct gc_barrier
const Barrier = extern struct { heap_bytes: usize, heap_base: usize, cards: [*]volatile u8 };
extern var gc_barrier: Barrier;

/// GC_CARD_BYTES
const card_bytes = 512;

pub inline fn store(slot: anytype, value: @TypeOf(slot.*)) void {
    slot.* = value;
    if (gc_barrier.heap_bytes != 0) {
        @branchHint(.unlikely);
        asm volatile ("" ::: .{ .memory = true }); // Keeps the store ahead of the load of `cards`.
        const offset = @intFromPtr(slot) -% gc_barrier.heap_base;
        if (offset < gc_barrier.heap_bytes) {
            const card = &gc_barrier.cards[offset / card_bytes];
            if (card.* == 0) card.* = 1;
        }
        // A stop between the store and the card finds both in the thread's registers.
        asm volatile (""
            :
            : [stored] "r" (value),
              [address] "r" (slot),
        );
    }
}
