// macOS writes a crash report of its own, with a backtrace.
#include "rts/frames.h"

int rts_frames_find(const void *context, uintptr_t *addresses, int most) {
    (void)context, (void)addresses, (void)most;
    return 0;
}
