// Paths as values. One that is too long, or cannot be resolved, ends the command with a message.
#pragma once

#include <limits.h>
#include <stdbool.h>

struct path {
    char text[PATH_MAX];
};

struct path path_join(const char *directory, const char *name);
struct path path_parent(const char *path);

// The absolute path without links. Its last parts need not exist.
struct path path_resolve(const char *path);

// Whether `path` is `directory` or lies below it. Both are resolved.
bool path_within(const char *path, const char *directory);
