// Appends records to a file so that it only ever holds whole ones: a record after half of another
// could not be found again.
#include "telemetry/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gc/failure.h"
#include "rts/logging.h"
#include "telemetry/exporter.h"
#include "telemetry/monitor.h"
#include "telemetry/recording.h"
#include "telemetry/snapshot.h"

// Written by the exporter's thread once that has started.
struct recorder {
    const char *path;
    uint64_t period_ns;
    void (*write_record)(void *recorder, bool last);
    int descriptor;
    bool failing;
    uint64_t last_cycle; // The newest in the file.
};

static struct arena lasting;

static bool append(struct recorder *recorder, struct bytes record) {
    off_t before = lseek(recorder->descriptor, 0, SEEK_END);
    ssize_t size = 0;
    while (record.size > 0 && (size = write(recorder->descriptor, record.data, record.size)) > 0)
        record = (struct bytes){record.data + size, record.size - size};
    if (record.size > 0) {
        const char *cause = strerror(errno);
        bool undone = before >= 0 && ftruncate(recorder->descriptor, before) == 0;
        if (!recorder->failing)
            gc_warn("Cannot write to %s: %s%s", recorder->path, cause,
                    undone ? "" : "; it may end with part of a record");
    }
    recorder->failing = record.size > 0;
    return !recorder->failing;
}

static void write_snapshot(void *argument, bool last) {
    (void)last;
    struct recorder *recorder = argument;
    struct arena arena = {0};
    const struct snapshot *snapshot = telemetry_snapshot(&arena, recorder->last_cycle);
    const struct snapshot_collector *collector = snapshot->collector;
    if (append(recorder, telemetry_encode_delimited(&arena, &snapshot->base)) &&
        collector->n_recent_cycles > 0)
        recorder->last_cycle = collector->recent_cycles[collector->n_recent_cycles - 1]->number;
    telemetry_arena_free(&arena);
}

static void write_monitor_line(void *recorder, bool last) {
    (void)last;
    struct arena arena = {0};
    const char *line = telemetry_format(&arena, "%s\n", telemetry_monitor_statistics(&arena));
    append(recorder, (struct bytes){line, strlen(line)});
    telemetry_arena_free(&arena);
}

static void record(void *argument) {
    struct recorder *recorder = argument;
    telemetry_repeat(recorder->period_ns, recorder->write_record, recorder);
    close(recorder->descriptor);
}

// O_NONBLOCK makes a pipe without a reader an error, not a wait; writes may then block again.
static int open_for_appending(const char *flag, const char *path, int more_flags) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | more_flags, 0666);
    if (descriptor < 0 || fcntl(descriptor, F_SETFL, O_APPEND) != 0)
        rts_fatal(NULL, "Cannot open %s for %s: %s", path, flag, strerror(errno));
    return descriptor;
}

// Readies a file that earlier runs wrote. One that was killed may have left part of a record.
static void take_over(const char *path, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        rts_fatal("Give each program a file of its own.", "Another program is writing to %s", path);

    struct recording recording = {.file = fopen(path, "re")};
    enum recording_status ending = recording.file ? RECORDING_RECORD : RECORDING_FAILED;
    while (ending == RECORDING_RECORD)
        ending = telemetry_recording_skip(&recording);
    if (ending == RECORDING_DAMAGED)
        rts_fatal("Choose another path, or remove the file.",
                  "Will not append to %s: from byte %" PRIu64 " it is not a telemetry file", path,
                  recording.whole_bytes);
    if (ending == RECORDING_FAILED ||
        (ending == RECORDING_CUT && ftruncate(descriptor, (off_t)recording.whole_bytes) != 0))
        rts_fatal(NULL, "Cannot append to %s: %s", path, strerror(errno));
    if (ending == RECORDING_CUT)
        gc_warn("%s was cut in its last record, which has been removed", path);
    fclose(recording.file);
}

static void start(const char *flag, struct recorder recorder) {
    telemetry_exporter_start(flag, record, telemetry_copy(&lasting, &recorder, sizeof recorder));
}

void telemetry_record_snapshots(const char *path, uint64_t period_ns) {
    const char *flag = "--rts-telemetry-path";
    int descriptor = open_for_appending(flag, path, 0);
    take_over(path, descriptor);
    start(flag, (struct recorder){path, period_ns, write_snapshot, .descriptor = descriptor});
}

void telemetry_record_monitor_log(const char *path, uint64_t period_ns) {
    const char *flag = "--rts-mon-log-path";
    int descriptor = open_for_appending(flag, path, O_TRUNC);
    start(flag, (struct recorder){path, period_ns, write_monitor_line, .descriptor = descriptor});
}
