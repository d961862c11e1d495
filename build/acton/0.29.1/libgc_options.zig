//! The options that Acton 0.29.1 passes to deps/libgc.

const std = @import("std");

/// They are constants of Acton's build files. The application's build_options govern instead.
pub fn declare(b: *std.Build) void {
    var options = b.user_input_options.valueIterator();
    while (options.next()) |option| option.used = true;
}
