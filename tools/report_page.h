// The report as one HTML page that loads nothing and runs no script.
#pragma once

#include "tools/report_summary.h"

void page_write(FILE *out, const struct run *run, const struct summary *summary);
