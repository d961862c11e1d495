// The ways to track writes on Linux.
#include "gc/tracking.h"

const struct gc_tracker *const gc_trackers[] = {&gc_userfaultfd_tracker, &gc_soft_dirty_tracker,
                                                NULL};
