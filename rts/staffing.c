// Decides how many extra workers to keep awake.
#include "rts/staffing.h"

int rts_staffing_extra(int extra, struct rts_staffing_view view) {
    // Each extra worker stands in for one that is held up.
    int most = view.review ? view.stalled : view.slow;
    if (extra > most)
        extra = most;
    if (!view.actors_wait || view.awake < view.cpus + extra)
        return extra;
    if (view.cpus_used < view.cpus - 0.5)
        return view.slow; // The slow ones are blocked, and a CPU is going spare.
    if (view.stalled == view.awake)
        return view.awake + 1 - view.cpus;
    return extra;
}
