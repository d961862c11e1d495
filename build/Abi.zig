//! What a compiler's generated code fixes about the runtime. The core is compiled for one of these.

const Abi = @This();

/// The size of `struct rts_actor`.
actor_header_bytes: u32,
/// The offset of a continuation's step function in its class table.
step_offset: u32,
/// Whether all code marks a card after it stores a pointer into the heap; see gc/barrier.h.
has_write_barrier: bool,

pub const c: Abi = .acton_0_29_1;
pub const acton_0_29_1: Abi = .{ .actor_header_bytes = 88, .step_offset = 72, .has_write_barrier = false };
pub const acton_0_33_0: Abi = .{ .actor_header_bytes = 96, .step_offset = 56, .has_write_barrier = true };
