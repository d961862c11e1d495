// macOS can report writes only by faults, which break system calls that write to the heap.
#include "gc/tracking.h"

const struct gc_tracker *const gc_trackers[] = {NULL};
