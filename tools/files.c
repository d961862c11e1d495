// File and process operations for the installer.
#include "tools/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "tools/fail.h"
#include "tools/path.h"

static volatile sig_atomic_t interrupted;

static void note_interruption(int number) {
    interrupted = number;
}

void files_fail_when_interrupted(void) {
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    signal(SIGHUP, note_interruption);
}

static void require(bool succeeded, const char *action, const char *path) {
    if (interrupted)
        fail("interrupted");
    if (!succeeded)
        fail("cannot %s %s: %s", action, path, strerror(errno));
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

// The next name other than "." and "..", or NULL.
static const char *next_name(DIR *directory, const char *path) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        require(entry || errno == 0, "list", path);
        if (!entry)
            return NULL;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    }
}

static DIR *open_directory(const char *path) {
    DIR *directory = opendir(path);
    if (!directory)
        fail("cannot list %s: %s", path, strerror(errno));
    return directory;
}

bool directory_is_empty(const char *path) {
    DIR *directory = open_directory(path);
    bool empty = !next_name(directory, path);
    closedir(directory);
    return empty;
}

// Reads the stream to its end, and closes it.
static char *read_stream(FILE *stream, const char *name) {
    require(stream, "read", name);
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', stream) < 0) {
        require(!ferror(stream), "read", name);
        free(text);
        text = strdup("");
    }
    fclose(stream);
    require(text, "read", name);
    return text;
}

char *file_read(const char *path) {
    return read_stream(fopen(path, "r"), path);
}

void file_write(const char *path, const char *format, ...) {
    FILE *file = fopen(path, "w");
    require(file, "write", path);
    va_list arguments;
    va_start(arguments, format);
    int written = vfprintf(file, format, arguments);
    va_end(arguments);
    require(fclose(file) == 0 && written >= 0, "write", path);
}

void directory_make(const char *path) {
    if (file_exists(path))
        return;
    directory_make(path_parent(path).text);
    require(mkdir(path, 0777) == 0, "create", path);
}

void file_copy(const char *from, const char *to) {
    struct stat status;
    require(stat(from, &status) == 0, "read", from);
    require(unlink(to) == 0 || errno == ENOENT, "replace", to);
    uv_fs_t request;
    int error = uv_fs_copyfile(NULL, &request, from, to, UV_FS_COPYFILE_FICLONE, NULL);
    uv_fs_req_cleanup(&request);
    if (error)
        fail("cannot copy %s to %s: %s", from, to, uv_strerror(error));
    require(chmod(to, (status.st_mode & 0777) | S_IWUSR) == 0, "change the mode of", to);
}

// Whether a link with this target, `depth` directories down, stays in its tree.
static bool link_stays_inside(const char *target, int depth) {
    for (; strncmp(target, "../", 3) == 0; target += 3)
        depth--;
    return depth >= 0 && target[0] != '/' && !strstr(target, "..");
}

static void set_modification_time(const char *path, const struct stat *source_status) {
#ifdef __APPLE__
    struct timespec modified = source_status->st_mtimespec;
#else
    struct timespec modified = source_status->st_mtim;
#endif
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, modified};
    require(utimensat(AT_FDCWD, path, times, 0) == 0, "set the modification time of", path);
}

static void copy_entries(const char *from, const char *to, int depth);

static void copy_entry(const char *from, const char *to, int depth) {
    struct path target;
    ssize_t length = readlink(from, target.text, sizeof target.text - 1);
    if (length > 0) {
        target.text[length] = '\0';
        if (link_stays_inside(target.text, depth)) {
            require(symlink(target.text, to) == 0, "create", to);
            return;
        }
    }
    struct stat status;
    require(stat(from, &status) == 0, "read", from);
    if (S_ISDIR(status.st_mode)) {
        directory_make(to);
        copy_entries(from, to, depth + 1);
    } else if (S_ISREG(status.st_mode)) {
        file_copy(from, to);
        set_modification_time(to, &status);
    }
}

static void copy_entries(const char *from, const char *to, int depth) {
    DIR *directory = open_directory(from);
    for (const char *name; (name = next_name(directory, from));)
        copy_entry(path_join(from, name).text, path_join(to, name).text, depth);
    closedir(directory);
}

void tree_copy(const char *from, const char *to) {
    copy_entries(from, to, 0);
}

// An unreadable file counts as different.
static bool have_equal_contents(const char *left_path, const char *right_path) {
    static char left_block[1 << 16], right_block[1 << 16];
    FILE *left = fopen(left_path, "r"), *right = fopen(right_path, "r");
    bool is_equal = left && right;
    for (size_t size = sizeof left_block; is_equal && size == sizeof left_block;) {
        size = fread(left_block, 1, sizeof left_block, left);
        is_equal = fread(right_block, 1, sizeof right_block, right) == size && !ferror(left) &&
                   !ferror(right) && memcmp(left_block, right_block, size) == 0;
    }
    if (left)
        fclose(left);
    if (right)
        fclose(right);
    return is_equal;
}

// Keeps `path` as it is on a file system without hard links.
static void replace_with_link(const char *target, const char *path) {
    struct path temporary = path_join(path_parent(path).text, ".acton-rts-link");
    if (link(target, temporary.text) == 0)
        require(rename(temporary.text, path) == 0, "replace", path);
}

void tree_link_identical(const char *previous, const char *path) {
    struct stat previous_status, status;
    require(lstat(path, &status) == 0, "read", path);
    if (lstat(previous, &previous_status) != 0 || previous_status.st_ino == status.st_ino)
        return;
    if (S_ISDIR(status.st_mode) && S_ISDIR(previous_status.st_mode)) {
        DIR *directory = open_directory(path);
        for (const char *name; (name = next_name(directory, path));)
            tree_link_identical(path_join(previous, name).text, path_join(path, name).text);
        closedir(directory);
    } else if (S_ISREG(status.st_mode) && previous_status.st_mode == status.st_mode &&
               previous_status.st_size == status.st_size && have_equal_contents(previous, path)) {
        replace_with_link(previous, path);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *entry) {
    (void)status, (void)type, (void)entry;
    return remove(path);
}

bool tree_remove(const char *path) {
    return nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

// In the child process.
static _Noreturn void execute_command(const struct command *command, int output_descriptor) {
    dup2(output_descriptor, STDOUT_FILENO);
    alarm(command->timeout_s);
    char *const *argv = (char *const *)command->argv;
    if (chdir(command->directory) == 0) {
        if (command->clears_environment)
            execve(argv[0], argv, (char *[]){NULL});
        else
            execv(argv[0], argv);
    }
    perror(argv[0]);
    _exit(127);
}

char *command_run(const struct command *command) {
    const char *const *argv = command->argv;
    int pipe_ends[2];
    require(pipe(pipe_ends) == 0, "run", argv[0]);
    pid_t child = fork();
    require(child >= 0, "run", argv[0]);
    if (child == 0)
        execute_command(command, pipe_ends[1]);
    close(pipe_ends[1]);
    char *output = read_stream(fdopen(pipe_ends[0], "r"), argv[0]);
    int status;
    require(waitpid(child, &status, 0) == child, "wait for", argv[0]);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        fail("`%s %s` timed out after %u s\n%s", argv[0], argv[1], command->timeout_s, output);
    if (WIFSIGNALED(status))
        fail("`%s %s` was terminated by signal %d\n%s", argv[0], argv[1], WTERMSIG(status), output);
    if (WEXITSTATUS(status) != 0)
        fail("`%s %s` exited with status %d in %s\n%s", argv[0], argv[1], WEXITSTATUS(status),
             command->directory, output);
    return output;
}
