// The part of gc/machine.h that is the same on every system.
#include "gc/machine.h"

// With fewer markers than this share, slow cores still shorten a pause.
#define MIN_MARKING_PERCENT 40

unsigned gc_machine_marking_processors(struct gc_processors processors) {
    unsigned fast = processors.total - processors.efficiency;
    unsigned least = (processors.total * MIN_MARKING_PERCENT + 99) / 100;
    return fast > least ? fast : least;
}
