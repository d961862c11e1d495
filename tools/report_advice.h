// Tuning advice from the figures of a run.
#pragma once

#include "tools/report_summary.h"

void advise(struct summary *summary, struct arena *arena, const struct run *run);
