// Finds the marked objects that the program has written to, so that they are scanned again.
// No marker may run during a call, unless the world is stopped.
#pragma once

#include "gc/marker.h"

void gc_written_init(void);

// Notes the ranges of blocks that have marked objects with pointers. Only writes there matter, and
// the functions below look nowhere else.
void gc_written_survey(const uint64_t *marks);

// At the start of each stop, before the roots are pushed: lets a tracker with `retire_writes` clean
// what has been written so far.
void gc_written_retire(void);

// Forgets those writes: at the end of marking, or before the first scan of a marking from nothing.
void gc_written_forget_retired(void);

// Starts to watch the surveyed ranges. Writes from before are forgotten.
void gc_written_watch(void);

// Ends the watch over the whole heap, which spares the program a fault on each page.
void gc_written_unwatch(void);

// One look at the surveyed ranges.
struct gc_written_scan {
    uint64_t deadline_ns;
    bool notes_busy_regions; // For a look that follows another, so that only true writes show.
    bool spares_free_ranges; // Those that are mostly free are not watched again.
    atomic_size_t position;
    _Atomic uint64_t written_bytes;
};

// Pushes the marked objects on written pages, from ranges that no other thread of the scan has
// taken. False if the deadline came before the last range was taken.
bool gc_written_push(struct gc_written_scan *scan, struct gc_marker *marker);

// The same for a single thread, and it watches the pages again if the tracker can.
bool gc_written_push_and_watch(struct gc_written_scan *scan, struct gc_marker *marker);
