// Finds this process's cgroups, of version 1, version 2 or a mix, and the limits that they set.
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "gc/machine.h"
#include "gc/machine_file.h"

#define NO_LIMIT UINT64_MAX

// Version 1 writes "no limit" as the largest signed multiple of the page size.
#define V1_UNLIMITED_BYTES ((uint64_t)1 << 62)

struct cgroup {
    const char *controller;
    bool unified;         // Version 2.
    char path[PATH_MAX];  // Within the hierarchy, with no slash at the end: "" is the top.
    char mount[PATH_MAX]; // The directory of the highest ancestor that this process can see,
    size_t hidden_length; // and how much of `path` leads to that ancestor.
    bool failed;          // A file that exists could not be read.
};

static void finish_reading(struct cgroup *cgroup, struct gc_machine_file *file) {
    if (!gc_machine_file_close(file))
        cgroup->failed = true;
}

static bool list_holds(char *list, const char *name) {
    while (list != NULL)
        if (strcmp(strsep(&list, ","), name) == 0)
            return true;
    return false;
}

// Whether `path` is `ancestor` or lies below it.
static bool is_within(const char *path, const char *ancestor) {
    size_t length = strlen(ancestor);
    return strncmp(path, ancestor, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

static const char *without_lone_slash(const char *path) {
    return strcmp(path, "/") == 0 ? "" : path;
}

// Lines are "number:controllers:path". A controller that no line names belongs to version 2.
static bool find_path(struct cgroup *cgroup, const char *root) {
    struct gc_machine_file file;
    gc_machine_file_open(&file, "%s/proc/self/cgroup", root);
    bool found = false;
    char line[PATH_MAX];
    while (gc_machine_file_next(&file, '\n', line, sizeof line)) {
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (path == NULL)
            continue;
        bool unified = controllers[0] == '\0';
        if (unified ? found : !list_holds(controllers, cgroup->controller))
            continue;
        found = true;
        cgroup->unified = unified;
        (void)snprintf(cgroup->path, sizeof cgroup->path, "%s", without_lone_slash(path));
    }
    finish_reading(cgroup, &file);
    return found;
}

// The mount table writes a space, tab, line end or backslash as a backslash and three octal digits.
static char *unescape(char *field) {
    char *to = field;
    for (const char *from = field; *from != '\0'; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return field;
}

// Takes the mount that a line describes if the cgroup is in it. Lines are
// "id parent device top directory options... - type source controllers".
static bool try_mount(struct cgroup *cgroup, char *line) {
    char *controllers = strstr(line, cgroup->unified ? " - cgroup2 " : " - cgroup ");
    if (controllers == NULL)
        return false;
    if (!cgroup->unified && !list_holds(strrchr(controllers, ' ') + 1, cgroup->controller))
        return false;
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    char *top_field = strsep(&line, " ");
    char *directory = strsep(&line, " ");
    if (directory == NULL)
        return false;
    const char *top = without_lone_slash(unescape(top_field));
    if (!is_within(cgroup->path, top))
        return false;
    cgroup->hidden_length = strlen(top);
    (void)snprintf(cgroup->mount, sizeof cgroup->mount, "%s", unescape(directory));
    return true;
}

// A container often has only its own part of the hierarchy mounted. Some sandboxes list no mount
// that fits, so the usual place is the default.
static void find_mount(struct cgroup *cgroup, const char *root) {
    (void)snprintf(cgroup->mount, sizeof cgroup->mount, "/sys/fs/cgroup/%s",
                   cgroup->unified ? "" : cgroup->controller);
    struct gc_machine_file file;
    gc_machine_file_open(&file, "%s/proc/self/mountinfo", root);
    char line[PATH_MAX];
    bool found = false;
    while (!found && gc_machine_file_next(&file, '\n', line, sizeof line))
        found = try_mount(cgroup, line);
    finish_reading(cgroup, &file);
}

// Reads up to two numbers. One that is absent, or is a word such as "max" or "-1", is NO_LIMIT.
static void read_limits(struct cgroup *cgroup, const char *root, const char *name,
                        uint64_t limits[2]) {
    struct gc_machine_file file;
    gc_machine_file_open(&file, "%s%s%s/%s", root, cgroup->mount,
                         cgroup->path + cgroup->hidden_length, name);
    for (int i = 0; i < 2; i++)
        if (!gc_machine_file_number(&file, &limits[i]))
            limits[i] = NO_LIMIT;
    finish_reading(cgroup, &file);
}

static uint64_t read_memory_bytes(struct cgroup *cgroup, const char *root) {
    uint64_t bytes[2];
    read_limits(cgroup, root, cgroup->unified ? "memory.max" : "memory.limit_in_bytes", bytes);
    return bytes[0] < V1_UNLIMITED_BYTES ? bytes[0] : NO_LIMIT;
}

static uint64_t read_quota_cpus(struct cgroup *cgroup, const char *root) {
    uint64_t numbers[2];
    read_limits(cgroup, root, cgroup->unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    uint64_t quota_us = numbers[0];
    uint64_t period_us = numbers[1];
    if (!cgroup->unified) {
        read_limits(cgroup, root, "cpu.cfs_period_us", numbers);
        period_us = numbers[0];
    }
    if (quota_us == NO_LIMIT || period_us == NO_LIMIT || period_us == 0)
        return NO_LIMIT;
    return quota_us / period_us + (quota_us % period_us != 0);
}

// The smallest limit of the process's cgroup and the ancestors that it can see.
static uint64_t smallest_limit(struct cgroup *cgroup, const char *root,
                               uint64_t (*read_limit)(struct cgroup *, const char *)) {
    if (!find_path(cgroup, root))
        return NO_LIMIT;
    find_mount(cgroup, root);
    char *visible = cgroup->path + cgroup->hidden_length;
    if (is_within(visible, "/.."))
        return NO_LIMIT; // Moved out of its cgroup namespace: the limits in sight are not ours.

    uint64_t smallest = NO_LIMIT;
    for (;;) {
        uint64_t limit = read_limit(cgroup, root);
        if (limit < smallest)
            smallest = limit;
        char *last_slash = strrchr(visible, '/');
        if (last_slash == NULL)
            return smallest;
        *last_slash = '\0';
    }
}

bool gc_machine_cgroup_memory_limit(const char *root, uint64_t *limit_bytes) {
    struct cgroup cgroup = {.controller = "memory"};
    uint64_t smallest_bytes = smallest_limit(&cgroup, root, read_memory_bytes);
    if (cgroup.failed)
        return false;
    *limit_bytes = smallest_bytes == NO_LIMIT ? 0 : smallest_bytes;
    return true;
}

unsigned gc_machine_cpus(const char *root) {
    struct cgroup cgroup = {.controller = "cpu"};
    uint64_t cpus = smallest_limit(&cgroup, root, read_quota_cpus);

    // The mask also reflects the cpuset controller.
    cpu_set_t mask[GC_MACHINE_MAX_PROCESSORS / CPU_SETSIZE];
    uint64_t allowed = sched_getaffinity(0, sizeof mask, mask) == 0
                           ? (uint64_t)CPU_COUNT_S(sizeof mask, mask)
                           : gc_machine_processors(root).total;
    if (allowed < cpus)
        cpus = allowed;
    return cpus > 0 ? (unsigned)cpus : 1;
}
