// Ways to learn which pages the program has written: from the kernel, or from a write barrier.
//
// A page is either watched, and then known to be unwritten since the watch began, or it counts as
// written. Ranges may start and end anywhere; trackers widen them to whole pages.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef void gc_written_visitor(char *start, char *end, void *context);

struct gc_tracker {
    const char *name;
    unsigned vdb;

    // Takes the heap's range. False, with errno set, if the kernel refuses.
    bool (*open)(char *start, size_t bytes);
    void (*close)(void);

    // Reports the written pages of a range. With `watch`, a tracker that has watch_range() also
    // watches them again, before it reports them.
    void (*find_written)(char *start, char *end, bool watch, gc_written_visitor *visit,
                         void *context);

    // A tracker has one of these. Watching a range, or ending the watch, is safe while the
    // program runs; watching everything forgets writes that have not been read yet.
    void (*watch_range)(char *start, char *end, bool watch);
    void (*watch_everything)(void);

    // If set, this is called at each stop, and watching applies only to the writes from before the
    // last call: those made since are reported only by find_written() without `watch`.
    void (*retire_writes)(void);
};

// This kernel's trackers, the best first, ending with NULL.
extern const struct gc_tracker *const gc_trackers[];

extern const struct gc_tracker gc_barrier_tracker;
extern const struct gc_tracker gc_userfaultfd_tracker;
extern const struct gc_tracker gc_soft_dirty_tracker;
