// File and process operations for the installer. Each ends the command with a message on failure.
#pragma once

#include <stdbool.h>

bool file_exists(const char *path);
bool directory_is_empty(const char *path);

// Makes its parents too.
void directory_make(const char *path);

// The caller frees the text.
char *file_read(const char *path);
__attribute__((format(printf, 2, 3))) void file_write(const char *path, const char *format, ...);

// Replaces whatever file is at `to`. The copy is writable by its owner.
void file_copy(const char *from, const char *to);

// Copies what is in `from` into the directory `to`. A link that leads out of `from` is replaced by
// what it leads to, so that nothing written to the copy can reach the original. Files keep their
// modification times, because Acton regenerates any output that is older than its compiler.
void tree_copy(const char *from, const char *to);

// Replaces each file below `path` with a hard link to the one at the same path below `previous`, if
// their contents and modes are equal. Follows no symbolic link.
void tree_link_identical(const char *previous, const char *path);

// Removes a file or a tree if it is there, following no link. Returns false and sets errno on
// failure, so that it can run during exit.
bool tree_remove(const char *path);

struct command {
    const char *const *argv; // A path and at least one argument, then NULL.
    const char *directory;
    unsigned timeout_s; // 0 for none.
    bool clears_environment;
};

// Runs a command, which must exit with 0, and returns its stdout. The caller frees that.
char *command_run(const struct command *command);

// From now on SIGINT, SIGTERM and SIGHUP make the next operation fail, so that exit handlers run.
void files_fail_when_interrupted(void);
