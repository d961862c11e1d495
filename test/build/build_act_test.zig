//! Tests the reading of `build_options` from Build.act. test_build_act.py runs it.

const std = @import("std");
const build_act = @import("build_act");

/// `expected` is "name=value;" for each setting, or "LINE: " and the start of the message.
fn expectParse(source: []const u8, expected: []const u8) !void {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    var found: std.ArrayList(u8) = .empty;
    switch (build_act.parse(arena.allocator(), source)) {
        .settings => |settings| {
            for (settings) |setting| try found.print(arena.allocator(), "{s}={s};", .{ setting.name, setting.value });
            try std.testing.expectEqualStrings(expected, found.items);
        },
        .problem => |problem| {
            try found.print(arena.allocator(), "{d}: {s}", .{ problem.line, problem.message });
            try std.testing.expect(expected.len > 0);
            try std.testing.expectStringStartsWith(found.items, expected);
        },
    }
}

test "every spelling gives the same settings" {
    for ([_][]const u8{
        "build_options = {\"a\": \"1\", \"b\": \"x\"}",
        "build_options={'a':'1','b':'x',}\n",
        "\xef\xbb\xbfbuild_options = {\r\n\t\"a\": \"1\",\r\n\t\"b\": \"x\",\r\n}\r\n",
        "name = \"n\"\nbuild_options = { # it's {tuned}\n  \"a\": # one\n \"1\",\n  # \"c\": \"2\",\n\n  'b': r\"x\"\n} # end\nz = 1",
        "build_options: dict[str, str] = ({\"a\": \"\"\"1\"\"\", \"b\": '''x'''})",
        "build_options = \\\n  {\"a\": \"1\", \"b\": \"x\"}",
        "description = \"a # \\\" ' é\"\ndependencies = {\"d\": (path=\"..\")}\nbuild_options = {\"a\": \"1\", \"b\": \"x\"}",
    }) |source| try expectParse(source, "a=1;b=x;");
}

test "comments, strings and other names are not options" {
    for ([_][]const u8{
        "",
        "build_options = {}",
        "# build_options = {\"a\": \"1\"}",
        "\"\"\"\nbuild_options = {\"a\": \"1\"}\n\"\"\"\nname = ''",
        "old_build_options = {\"a\": \"1\"}\nbuild_options2 = 3",
        "libraries = {\"build_options\": (modules=[])}",
    }) |source| try expectParse(source, "");
}

test "what cannot be read literally is refused with its line" {
    try expectParse("\nbuild_options = {\n\"a\": 4096}", "3: a cannot be 4096: a value must be a string");
    try expectParse("build_options = {\"a\": True}", "1: a cannot be True");
    try expectParse("build_options = {a: \"1\"}", "1: an option's name must be a string");
    try expectParse("build_options = {\"a\": \"1\",\r\n\"a\": \"2\"}", "2: a is given twice");
    try expectParse("build_options = {\"a\", \"b\"}", "1: expected a colon");
    try expectParse("build_options = {\"a\": \"1\" + \"2\"}", "1: expected a comma");
    try expectParse("build_options = other", "1: build_options must be a literal");
    try expectParse("build_options = {} if x else {}", "1: build_options must be a literal");
    try expectParse("build_options = {}\nbuild_options[\"a\"] = \"1\"", "2: build_options must be assigned once");
    try expectParse("if x:\n    build_options = {}", "2: build_options must be assigned once");
}

test "no text makes it crash or loop" {
    const pieces = [_][]const u8{ "build_options", "=", "{", "}", "(", ":", ",", "\"", "'", "\"\"\"", "\\", "#", "\n", "r", "a", "\xff" };
    var random: std.Random.DefaultPrng = .init(1);
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    for (0..20_000) |round| {
        var source: std.ArrayList(u8) = .empty;
        if (round % 2 == 0) try source.appendSlice(arena.allocator(), "build_options = {");
        for (0..round % 13) |_| try source.appendSlice(arena.allocator(), pieces[random.random().uintLessThan(usize, pieces.len)]);
        switch (build_act.parse(arena.allocator(), source.items)) {
            .settings => |settings| try std.testing.expect(settings.len <= std.mem.count(u8, source.items, ":")),
            .problem => |problem| try std.testing.expect(problem.line <= 1 + std.mem.count(u8, source.items, "\n")),
        }
    }
}
