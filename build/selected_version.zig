//! Selects the Zig release that the build files run on. This project pins that of Acton 0.29.1.
//! In a distribution, payload.zig replaces this file with one for the distribution's version.

pub const zig_api = @import("acton/0.29.1/zig_api.zig");
