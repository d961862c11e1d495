// Makes a second Acton distribution that uses this runtime. It is staged in a workspace beside the
// destination and renamed when it is complete. If the self-check then fails, the rename is undone.
#include "tools/install.h"

#include <errno.h>
#include <ftw.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "tools/fail.h"
#include "tools/files.h"
#include "tools/install_edits.h"
#include "tools/install_self_check.h"
#include "tools/install_versions.h"
#include "tools/path.h"

// Marks a distribution as ours, and holds the path of the one that it was made from.
#define ORIGIN_FILE "acton-rts.origin"

struct install_arguments {
    const char *from; // NULL for the acton on PATH.
    const char *to;
    bool runs_self_check;
};

static struct path workspace;
// The destination, from its replacement until the installation is committed; otherwise empty.
static struct path uncommitted_destination;

static void print_usage(void) {
    printf("Usage: acton-rts install [--from DIST] [--no-self-check] --to DIR\n"
           "\n"
           "Makes a copy of an Acton distribution that uses this runtime. DIR/bin/acton then\n"
           "works like acton. Run it again to update DIR. Supports Acton %s.\n"
           "\n"
           "  --from DIST      The distribution to copy, which is not changed.\n"
           "                   Default: the acton on PATH\n"
           "  --to DIR         A new or empty directory, or an earlier installation\n"
           "  --no-self-check  Skips building and running a program with the copy\n",
           install_format_versions());
}

// Flushes, so that the line precedes the step's errors and appears at once in a pipe.
__attribute__((format(printf, 1, 2))) static void print_progress(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

// Returns false, with errno set, if the destination's previous contents are still in the workspace.
static bool roll_back_destination(void) {
    const char *destination = uncommitted_destination.text;
    if (rename(destination, path_join(workspace.text, "staged").text) != 0 && errno != ENOENT)
        return false;
    return rename(path_join(workspace.text, "previous").text, destination) == 0 || errno == ENOENT;
}

// An exit handler, so that it runs after any fail().
static void clean_up_workspace(void) {
    const char *destination = uncommitted_destination.text;
    if (*destination) {
        if (!roll_back_destination()) {
            fprintf(stderr, "acton-rts: cannot restore %s from %s/previous: %s\n", destination,
                    workspace.text, strerror(errno));
            return;
        }
        fprintf(stderr, "acton-rts: the installation failed, and %s is unchanged\n", destination);
    }
    if (!tree_remove(workspace.text))
        fprintf(stderr, "acton-rts: cannot remove %s: %s\n", workspace.text, strerror(errno));
}

// The directory above the one that holds `program`.
static struct path prefix_of(const char *program) {
    return path_parent(path_parent(path_resolve(program).text).text);
}

static struct path find_payload(void) {
    struct path self;
    size_t length = sizeof self.text;
    int error = uv_exepath(self.text, &length);
    if (error)
        fail("cannot find this program's own path: %s", uv_strerror(error));
    struct path payload = path_join(prefix_of(self.text).text, "share/acton-rts");
    if (!file_exists(payload.text))
        fail("the runtime's files are missing from %s", payload.text);
    return payload;
}

static struct path find_acton_on_path(void) {
    const char *rest = getenv("PATH");
    while (rest && *rest) {
        size_t length = strcspn(rest, ":");
        struct path directory;
        snprintf(directory.text, sizeof directory.text, "%.*s", (int)length, rest);
        struct path acton = path_join(length ? directory.text : ".", "acton");
        if (access(acton.text, X_OK) == 0 && !file_exists(path_join(acton.text, ".").text))
            return prefix_of(acton.text);
        rest += length + (rest[length] == ':');
    }
    fail("there is no acton on PATH; name a distribution with --from");
}

static bool is_ours(const char *distribution) {
    return file_exists(path_join(distribution, ORIGIN_FILE).text);
}

// Once an installation is on PATH it is what the user names, so go back to its origin.
static struct path find_source(const char *from) {
    struct path source = from ? path_resolve(from) : find_acton_on_path();
    if (is_ours(source.text)) {
        char *origin = file_read(path_join(source.text, ORIGIN_FILE).text);
        if (!file_exists(origin) || is_ours(origin))
            fail("%s already has this runtime, and its origin %s is gone; name an unchanged "
                 "distribution with --from",
                 source.text, origin);
        source = path_resolve(origin);
        free(origin);
    }
    const char *const parts[] = {"bin/acton", "base/build.zig", "std/build.zig"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (!file_exists(path_join(source.text, parts[i]).text))
            fail("%s is not an Acton distribution: it has no %s", source.text, parts[i]);
    return source;
}

static const struct acton_version *detect_version(const char *source) {
    struct path acton = path_join(source, "bin/acton");
    const char *argv[] = {acton.text, "version", NULL};
    char *name = command_run(&(struct command){.argv = argv, .directory = "/"});
    name[strcspn(name, "\r\n")] = '\0';
    const struct acton_version *version = install_find_version(name);
    if (!version)
        fail("%s is Acton %s, but this runtime supports only Acton %s", source, name,
             install_format_versions());
    free(name);
    return version;
}

static void check_destination(const char *destination, const char *source) {
    if (path_within(destination, source) || path_within(source, destination))
        fail("%s overlaps the distribution %s, which must stay unchanged", destination, source);
    if (file_exists(destination) && !is_ours(destination) && !directory_is_empty(destination))
        fail("%s is neither empty nor an earlier installation", destination);
}

static void make_workspace(const char *destination) {
    struct path parent = path_parent(destination);
    directory_make(parent.text);
    workspace = path_join(parent.text, ".acton-rts-XXXXXX");
    if (!mkdtemp(workspace.text))
        fail("cannot create a directory in %s: %s", parent.text, strerror(errno));
    atexit(clean_up_workspace);
}

static void remove_below(const char *distribution, const char *name) {
    struct path path = path_join(distribution, name);
    if (!tree_remove(path.text))
        fail("cannot remove %s: %s", path.text, strerror(errno));
}

// A manifest line is TREE/PATH, where PATH is the file's path in the distribution.
static void copy_payload(const char *payload, const char *version, enum install_phase phase,
                         const char *distribution) {
    char manifest_name[64];
    snprintf(manifest_name, sizeof manifest_name, "MANIFEST-%s", version);
    char *manifest = file_read(path_join(payload, manifest_name).text);
    for (const char *line = strtok(manifest, "\n"); line; line = strtok(NULL, "\n")) {
        const char *separator = strchr(line, '/');
        if (!separator)
            fail("%s/%s has the malformed line \"%s\"", payload, manifest_name, line);
        if (install_get_phase(separator + 1) != phase)
            continue;
        struct path file = path_join(distribution, separator + 1);
        directory_make(path_parent(file.text).text);
        file_copy(path_join(payload, line).text, file.text);
    }
    free(manifest);
}

// The compiler makes its output for its owner alone, and leaves the locks of its databases.
static int share_output(const char *path, const struct stat *status, int type, struct FTW *entry) {
    (void)status;
    if (type != FTW_F)
        return 0;
    return strcmp(path + entry->base, "lock.mdb") == 0 ? unlink(path) : chmod(path, 0644);
}

static void regenerate_types(const char *distribution, const char *project) {
    struct path acton = path_join(distribution, "bin/acton");
    const char *argv[] = {acton.text, "build", "--skip-build", "--no-dbp", NULL};
    struct path directory = path_join(distribution, project);
    free(command_run(&(struct command){.argv = argv, .directory = directory.text}));
    if (nftw(path_join(directory.text, "out/types").text, share_output, 32, FTW_PHYS) != 0)
        fail("cannot make the types in %s readable: %s", directory.text, strerror(errno));
}

static void add_modules(const char *payload, const struct acton_version *version,
                        const char *distribution) {
    copy_payload(payload, version->name, INSTALL_PHASE_MODULES, distribution);
    install_apply_edits(version, INSTALL_PHASE_MODULES, distribution);
    for (const char *const *project = version->regenerated_projects; *project; project++)
        regenerate_types(distribution, *project);
}

static void replace_runtime(const char *payload, const struct acton_version *version,
                            const char *distribution) {
    remove_below(distribution, "base/rts");
    remove_below(distribution, "deps/libgc");
    copy_payload(payload, version->name, INSTALL_PHASE_RUNTIME, distribution);
    install_apply_edits(version, INSTALL_PHASE_RUNTIME, distribution);
}

static void replace_destination(const char *staged, struct path destination) {
    struct path previous = path_join(workspace.text, "previous");
    if (rename(destination.text, previous.text) != 0 && errno != ENOENT)
        fail("cannot replace %s: %s", destination.text, strerror(errno));
    uncommitted_destination = destination;
    if (rename(staged, destination.text) != 0)
        fail("cannot create %s: %s", destination.text, strerror(errno));
}

static void install_distribution(const struct install_arguments *arguments) {
    struct path payload = find_payload();
    struct path source = find_source(arguments->from);
    struct path destination = path_resolve(arguments->to);
    const struct acton_version *version = detect_version(source.text);
    check_destination(destination.text, source.text);

    files_fail_when_interrupted();
    make_workspace(destination.text);
    struct path staged = path_join(workspace.text, "staged");
    directory_make(staged.text);
    print_progress("Copying Acton %s from %s", version->name, source.text);
    tree_copy(source.text, staged.text);
    print_progress("Compiling the runtime's Acton modules");
    add_modules(payload.text, version, staged.text);
    print_progress("Replacing the runtime");
    replace_runtime(payload.text, version, staged.text);
    file_write(path_join(staged.text, ORIGIN_FILE).text, "%s", source.text);
    // Zig 0.17 compiles a C file again if its inode changes, so an update keeps unchanged files.
    tree_link_identical(destination.text, staged.text);
    replace_destination(staged.text, destination);
    // Zig's cache keys contain the distribution's path, so only a build at the final path compiles
    // the objects that the user's builds reuse.
    if (arguments->runs_self_check) {
        print_progress("Building and running the self-check; the first build takes minutes");
        install_run_self_check(payload.text, version, destination.text, workspace.text);
    }
    uncommitted_destination.text[0] = '\0';
    print_progress("Installed. Build with %s/bin/acton, or put its directory first on PATH.",
                   destination.text);
}

int install_main(int argc, char **argv) {
    static const struct option flags[] = {
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"no-self-check", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct install_arguments arguments = {.runs_self_check = true};
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        if (flag == 'h') {
            print_usage();
            return 0;
        }
        if (flag == '?')
            fail("`acton-rts install --help` lists the flags");
        if (flag == 'n')
            arguments.runs_self_check = false;
        else if (!*optarg)
            fail("--%s needs a directory", flag == 'f' ? "from" : "to");
        else
            *(flag == 'f' ? &arguments.from : &arguments.to) = optarg;
    }
    if (optind < argc)
        fail("unexpected argument \"%s\"; name directories with --from and --to", argv[optind]);
    if (!arguments.to)
        fail("install needs --to DIR");
    install_distribution(&arguments);
    return 0;
}
