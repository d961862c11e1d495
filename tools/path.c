// Joins, splits and resolves paths.
#include "tools/path.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "tools/fail.h"

static struct path path_of(const char *first, const char *separator, const char *second) {
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s%s%s", first, separator, second) >= PATH_MAX)
        fail("the path %s%s%s is too long", first, separator, second);
    return path;
}

struct path path_join(const char *directory, const char *name) {
    return path_of(directory, strcmp(directory, "/") == 0 ? "" : "/", name);
}

struct path path_parent(const char *path) {
    struct path copy = path_of(path, "", "");
    return path_of(dirname(copy.text), "", "");
}

struct path path_resolve(const char *path) {
    struct path resolved;
    if (realpath(path, resolved.text))
        return resolved;
    struct path copy = path_of(path, "", "");
    const char *name = basename(copy.text);
    if (errno != ENOENT || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        fail("cannot resolve %s: %s", path, strerror(errno));
    return path_join(path_resolve(path_parent(path).text).text, name);
}

bool path_within(const char *path, const char *directory) {
    struct path prefix = path_join(directory, "");
    return strcmp(path, directory) == 0 || strncmp(path, prefix.text, strlen(prefix.text)) == 0;
}
