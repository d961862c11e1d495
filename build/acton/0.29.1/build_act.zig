//! Reads `build_options` from a project's Build.act, which Acton's compiler passes over. The
//! compiler has already parsed the file, so the rest of it only has to be stepped across.

const std = @import("std");

pub const Setting = struct { name: []const u8, value: []const u8 };

pub const Result = union(enum) {
    settings: []const Setting,
    problem: struct { line: usize, message: []const u8 },
};

pub fn parse(arena: std.mem.Allocator, source: []const u8) Result {
    const bom = "\xef\xbb\xbf";
    var parser: Parser = .{ .arena = arena, .source = std.mem.cutPrefix(u8, source, bom) orelse source };
    parser.file() catch return .{ .problem = .{
        .line = 1 + std.mem.count(u8, parser.source[0..parser.token.start], "\n"),
        .message = parser.message,
    } };
    return .{ .settings = parser.settings.items };
}

const Token = struct {
    kind: enum { word, string, symbol, end },
    start: usize,
    /// A string's text is what stands between its quotes.
    text: []const u8,
};

const Parser = struct {
    arena: std.mem.Allocator,
    source: []const u8,
    offset: usize = 0,
    token: Token = undefined,
    settings: std.ArrayList(Setting) = .empty,
    message: []const u8 = "",

    const Error = error{Malformed};

    fn file(p: *Parser) Error!void {
        var assigned = false;
        p.advance();
        while (p.token.kind != .end) {
            if (p.token.kind != .word or !std.mem.eql(u8, p.token.text, "build_options")) {
                p.advance();
                continue;
            }
            if (assigned or !p.atLineStart()) return p.fail("build_options must be assigned once, at the top level", .{});
            assigned = true;
            try p.assignment();
        }
    }

    fn assignment(p: *Parser) Error!void {
        p.advance();
        if (p.accept(':')) while (p.token.kind != .end and !p.at('=')) p.advance();
        const assigns = p.accept('=');
        const parenthesized = p.accept('(');
        if (!assigns or !p.accept('{')) return p.fail("build_options must be a literal dictionary, such as {{\"malloc\": \"mimalloc\"}}", .{});
        while (!p.accept('}')) {
            try p.entry();
            if (!p.accept(',') and !p.at('}')) return p.fail("expected a comma or a closing brace in build_options", .{});
        }
        if (parenthesized) _ = p.accept(')');
        if (p.token.kind != .end and !p.atLineStart() and !p.at(';')) return p.fail("build_options must be a literal dictionary, with nothing after it", .{});
    }

    fn entry(p: *Parser) Error!void {
        const name = p.token.text;
        if (p.token.kind != .string) return p.fail("an option's name must be a string: write \"{s}\"", .{name});
        for (p.settings.items) |earlier| if (std.mem.eql(u8, earlier.name, name)) return p.fail("{s} is given twice", .{name});
        p.advance();
        if (!p.accept(':')) return p.fail("expected a colon after \"{s}\"", .{name});
        if (p.token.kind != .string) return p.fail("{s} cannot be {s}: a value must be a string, in quotes", .{ name, p.token.text });
        p.settings.append(p.arena, .{ .name = name, .value = p.token.text }) catch @panic("OOM");
        p.advance();
    }

    fn fail(p: *Parser, comptime format: []const u8, arguments: anytype) Error {
        p.message = std.fmt.allocPrint(p.arena, format, arguments) catch @panic("OOM");
        return error.Malformed;
    }

    fn at(p: Parser, symbol: u8) bool {
        return p.token.kind == .symbol and p.token.text[0] == symbol;
    }

    fn atLineStart(p: Parser) bool {
        return p.token.start == 0 or p.source[p.token.start - 1] == '\n';
    }

    fn accept(p: *Parser, symbol: u8) bool {
        if (!p.at(symbol)) return false;
        p.advance();
        return true;
    }

    fn advance(p: *Parser) void {
        p.skipBlanksAndComments();
        const start = p.offset;
        if (start == p.source.len) {
            p.token = .{ .kind = .end, .start = start, .text = "" };
            return;
        }
        while (p.offset < p.source.len and (std.ascii.isAlphanumeric(p.source[p.offset]) or p.source[p.offset] == '_')) p.offset += 1;
        const word = p.source[start..p.offset];
        const quoted = p.offset < p.source.len and (p.source[p.offset] == '"' or p.source[p.offset] == '\'');
        if (quoted and (word.len == 0 or std.mem.eql(u8, word, "r"))) {
            p.token = .{ .kind = .string, .start = start, .text = p.string() };
        } else if (word.len > 0) {
            p.token = .{ .kind = .word, .start = start, .text = word };
        } else {
            p.offset += 1;
            p.token = .{ .kind = .symbol, .start = start, .text = p.source[start..p.offset] };
        }
    }

    fn skipBlanksAndComments(p: *Parser) void {
        while (p.offset < p.source.len) switch (p.source[p.offset]) {
            ' ', '\t', '\r', '\n', '\\' => p.offset += 1,
            '#' => p.offset = std.mem.findScalarPos(u8, p.source, p.offset, '\n') orelse p.source.len,
            else => return,
        };
    }

    /// Escapes stay as written: no option's name or value needs one.
    fn string(p: *Parser) []const u8 {
        const rest = p.source[p.offset..];
        const quote = rest[0..if (std.mem.startsWith(u8, rest, &@as([3]u8, @splat(rest[0])))) 3 else 1];
        var end = quote.len;
        while (end < rest.len and !std.mem.startsWith(u8, rest[end..], quote)) end += if (rest[end] == '\\') 2 else 1;
        p.offset += @min(end + quote.len, rest.len);
        return rest[quote.len..@min(end, rest.len)];
    }
};
