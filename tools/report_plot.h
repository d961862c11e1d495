// Draws series of a run over time, as an HTML figure with inline SVG.
#pragma once

#include "tools/report_run.h"
#include "tools/units.h"

#define PLOT_LINES 4

// Its texts are ours, and are not escaped.
struct plot {
    const char *title;
    struct figure (*as_text)(double value);
    double unit_step; // From one unit to the next, so that ticks fall on round figures.
    double top;       // Of the axis; 0 to fit the values.
    bool dots;        // In place of lines.
    struct {
        enum series_name series;
        const char *label; // NULL ends the lines.
    } lines[PLOT_LINES];
};

void plot_write(FILE *out, const struct plot *plot, const struct run *run);
