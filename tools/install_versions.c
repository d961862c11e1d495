// The table of supported Acton versions. build/payload.zig lays out the files of each.
#include "tools/install_versions.h"

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define DISABLE_LTO(package)                                                                       \
    {                                                                                              \
        .file = "deps/" package "/build.zig",                                                      \
        .anchor = "const enable_lto = ",                                                           \
        .text = "false and ",                                                                      \
        .reason = "keeps a library that telemetry links into every program from being optimized "  \
                  "again at each link",                                                            \
    }

#define DECLARE_PACKAGE                                                                            \
    {                                                                                              \
        .file = "base/build.zig.zon",                                                              \
        .anchor = ".dependencies = .{",                                                            \
        .text = "\n        .acton_rts = .{ .path = \"../deps/acton-rts/\" },",                     \
        .reason = "makes the runtime a dependency of base",                                        \
    }

#define ATTACH_RUNTIME(more_arguments)                                                             \
    {                                                                                              \
        .file = "base/build.zig",                                                                  \
        .anchor = "b.installArtifact(libActon);",                                                  \
        .text =                                                                                    \
            "\n    @import(\"acton_rts\").attachRuntime(.{ .builder = b, .library = libActon,"     \
            " .flags = flags.items, .no_threads = no_threads, .use_db = use_db }" more_arguments   \
            ");",                                                                                  \
        .reason = "adds the runtime to base's library",                                            \
    }

#define KEEP_DATABASE_ASSERTIONS                                                                   \
    {                                                                                              \
        .file = "backend/build.zig",                                                               \
        .anchor = "defer flags.deinit(b.allocator);",                                              \
        .text = "\n    flags.append(b.allocator, \"-UNDEBUG\") catch unreachable;",                \
        .reason = "keeps the assert() in which the database client starts its thread",             \
    }

#define USE_COLLECTOR_IN_NET(libc_call, collector_call, count)                                     \
    {                                                                                              \
        .kind = EDIT_REPLACE_ANCHOR,                                                               \
        .file = "base/src/net.ext.c",                                                              \
        .anchor = (libc_call),                                                                     \
        .anchor_count = (count),                                                                   \
        .text = (collector_call),                                                                  \
        .reason = "makes the state of an open TLS handle a root, so that its actor stays alive",   \
    }

#define ROOT_TLS_STATE(malloc_count, free_count)                                                   \
    USE_COLLECTOR_IN_NET("malloc(sizeof(*state))", "GC_malloc_uncollectable(sizeof(*state))",      \
                         malloc_count),                                                            \
        USE_COLLECTOR_IN_NET(" free(state);", " GC_free(state);", free_count),                     \
        USE_COLLECTOR_IN_NET(" free(server_state);", " GC_free(server_state);", 2)

// Every option of base/build.zig that has a row in build/option_table.zig.
// clang-format off
#define FORWARD(option) "\n        ." #option " = " #option ","
#define FORWARDED_OPTIONS_0_33_0           \
    FORWARD(max_wthreads)                  \
    FORWARD(gc_alloc_budget_percent)       \
    FORWARD(gc_block_size)                 \
    FORWARD(gc_bytes_per_marker)           \
    FORWARD(gc_disable_thp)                \
    FORWARD(gc_heap_ceiling_percent)       \
    FORWARD(gc_heap_growth_divisor)        \
    FORWARD(gc_initial_mark_stack_size)    \
    FORWARD(gc_mark_bit_per_object)        \
    FORWARD(gc_mark_range_stealing)        \
    FORWARD(gc_memory_limit)               \
    FORWARD(gc_no_end_padding)             \
    FORWARD(gc_no_thread_local_warmup)     \
    FORWARD(gc_page_hash_table_log2)       \
    FORWARD(gc_realloc_no_free)            \
    FORWARD(gc_thread_local_refill_blocks) \
    FORWARD(gc_thread_local_size_limit)    \
    FORWARD(gc_use_mark_bits)
// clang-format on

static const struct edit edits_0_33_0[] = {
    DECLARE_PACKAGE,
    ATTACH_RUNTIME(", gc_mode, .{" FORWARDED_OPTIONS_0_33_0 "\n    }"),
    DISABLE_LTO("libprotobuf_c"),
    DISABLE_LTO("libyyjson"),
    DISABLE_LTO("mbedtls"),
    KEEP_DATABASE_ASSERTIONS,
    ROOT_TLS_STATE(4, 8),
    {
        .kind = EDIT_REPLACE_ANCHOR,
        .file = "base/build.zig",
        .anchor = "libActon.root_module.addObject(gc_config);",
        .text = "// deps/acton-rts defines the getters of acton_gc_config.h.",
        .reason = "drops the getters that need the private headers of Acton's collector",
    },
    {
        .kind = EDIT_REPLACE_FILE,
        .file = "base/builtin/env_rts.c",
        .text = "// rts/env_rts.c implements env.rts, and is compiled apart from the builtins.\n",
        .reason = "drops the implementation of env.rts that reads the stock runtime's internals",
    },
    {
        .kind = EDIT_REPLACE_ANCHOR,
        .file = "base/src/net.ext.c",
        .anchor = "client, get_wtid());",
        .text = "client, acton_release_connection(client));",
        .reason = "chooses a worker for each accepted TCP connection, so that one listener uses "
                  "all event loops",
    },
    {
        .file = "base/src/net.ext.c",
        .anchor = "self->client, client_handle);",
        .text = "\n    c$cont = acton_adopt_connection(client_handle, c$cont);",
        .reason = "moves an accepted TCP connection to the event loop of its worker",
    },
};

#define RESOLVE_BUILD_ROOT(package)                                                                \
    {                                                                                              \
        .file = package "/build.zig",                                                              \
        .anchor = "pub fn build(b: *std.Build) void {",                                            \
        .text = "\n    b.build_root.path = b.pathFromRoot(\".\");",                                \
        .reason =                                                                                  \
            "removes the project's path from Zig's cache keys, so that a new project reuses "      \
            "the self-check's objects",                                                            \
    }

static const struct edit edits_0_29_1[] = {
    DECLARE_PACKAGE,
    ATTACH_RUNTIME(""),
    RESOLVE_BUILD_ROOT("base"),
    RESOLVE_BUILD_ROOT("std"),
    DISABLE_LTO("libprotobuf_c"),
    DISABLE_LTO("libyyjson"),
    DISABLE_LTO("mbedtls"),
    KEEP_DATABASE_ASSERTIONS,
    ROOT_TLS_STATE(5, 10),
    {
        .file = "base/src/net.ext.c",
        .anchor = "(intptr_t)client);",
        .text = "\n    acton_abandon_handle((uv_handle_t *)client);",
        .reason = "releases the handle that accepted a TCP connection, which is never closed",
    },
    {
        .file = "base/src/net.ext.c",
        .anchor = "netQ_TCPListenConnectionD__read_startG_local (netQ_TCPListenConnection self, "
                  "$Cont c$cont) {",
        .text = "\n    if (self->client == -1) return $R_CONT(c$cont, B_None);",
        .reason = "skips reading a connection restored from the database, which has no socket",
    },
    {
        .file = "base/src/testing.act",
        .anchor = "import acton.rts\n",
        .text = "import acton.build\n",
        .reason = "imports the module that lists the build options",
    },
    {
        .file = "base/src/testing.act",
        .anchor = "\"definition\": self.definition.to_json(),",
        .text = "\n            \"build_options\": acton.build.options(),",
        .reason = "adds the build options to what `acton test perf --record` stores",
    },
};

static const struct acton_version versions[] = {
    {"0.33.0", edits_0_33_0, COUNT_OF(edits_0_33_0), (const char *const[]){"base", NULL}},
    {"0.29.1", edits_0_29_1, COUNT_OF(edits_0_29_1), (const char *const[]){"base", "std", NULL}},
};

const struct acton_version *install_find_version(const char *name) {
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (strcmp(versions[i].name, name) == 0)
            return &versions[i];
    return NULL;
}

const char *install_format_versions(void) {
    static char text[COUNT_OF(versions) * 16];
    text[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *separator = i + 1 < COUNT_OF(versions) ? ", " : " and ";
        size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "%s%s", i ? separator : "", versions[i].name);
    }
    return text;
}
