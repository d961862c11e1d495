// What a report says in words, on the terminal and on the page alike. All of it is printable.
#pragma once

#include "tools/report_run.h"

#define SUMMARY_ROWS 16

struct summary {
    const char *title;
    struct summary_row {
        const char *label;
        const char *text;
    } rows[SUMMARY_ROWS];
    size_t row_count;
    const char *advice[SUMMARY_ROWS];
    size_t advice_count;
};

struct summary summarize(struct arena *arena, const struct run *run);
