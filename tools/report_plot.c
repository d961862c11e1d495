// Lays out a plot. Each column of pixels keeps its lowest and highest value, so that the page stays
// small however long the run was, and no spike is lost.
#include "tools/report_plot.h"

#include <math.h>

#define LEFT 64
#define TOP 10
#define WIDTH 460
#define HEIGHT 170
#define TICKS 4

struct axes {
    double seconds;
    double top;
};

// The least of 1, 2 and 5 times a power of ten that is not below `value`.
static double round_up(double value) {
    double power = pow(10, floor(log10(value)));
    double digit = value / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

// A round distance between ticks, in the unit that the ticks will be written in.
static double tick_step(double range, double unit_step) {
    double unit = pow(unit_step, floor(log(range) / log(unit_step)));
    return fmax(unit * round_up(range / unit / TICKS), 1);
}

static double time_step_seconds(double seconds) {
    double unit = seconds > 4 * 86400 ? 86400 : seconds > 4 * 3600 ? 3600 : seconds > 80 ? 60 : 1;
    double step = round_up(seconds / unit / (TICKS + 2));
    return unit * (unit > 1 ? fmax(step, 1) : step);
}

static double y_of(struct axes axes, double value) {
    return TOP + HEIGHT * (1 - fmin(value / axes.top, 1));
}

static void write_axes(FILE *out, const struct plot *plot, struct axes axes, double step) {
    for (int tick = 0; tick * step <= axes.top * 1.001; tick++) {
        double y = y_of(axes, tick * step);
        fprintf(out, "<path class=grid d='M%d %.1fh%d'/>", LEFT, y, WIDTH);
        fprintf(out, "<text x=%d y=%.1f text-anchor=end>%s</text>", LEFT - 6, y + 4,
                plot->as_text(tick * step).text);
    }
    double time_step = time_step_seconds(axes.seconds);
    for (int tick = 0; tick * time_step <= axes.seconds; tick++) {
        double x = LEFT + WIDTH * tick * time_step / axes.seconds;
        fprintf(out, "<path class=grid d='M%.1f %dv5'/>", x, TOP + HEIGHT);
        fprintf(out, "<text x=%.1f y=%d text-anchor=middle>%s</text>", x, TOP + HEIGHT + 18,
                as_duration(tick * time_step * 1e9).text);
    }
}

static void write_series(FILE *out, const struct series *series, struct axes axes, bool dots) {
    struct {
        bool used;
        double lowest, highest;
    } columns[WIDTH + 1] = {0};
    for (size_t i = 0; i < series->count; i++) {
        struct sample sample = series->samples[i];
        int x = (int)(WIDTH * fmin(sample.seconds / axes.seconds, 1));
        columns[x].lowest = columns[x].used ? fmin(columns[x].lowest, sample.value) : sample.value;
        columns[x].highest = fmax(columns[x].highest, sample.value);
        columns[x].used = true;
    }
    // A dot is a line of no length with round ends.
    bool first = true;
    for (int x = 0; x <= WIDTH; x++) {
        if (!columns[x].used)
            continue;
        fprintf(out, "%c%d %.1fh0", dots || first ? 'M' : 'L', LEFT + x,
                y_of(axes, columns[x].lowest));
        if (columns[x].highest > columns[x].lowest)
            fprintf(out, "%c%d %.1fh0", dots ? 'M' : 'L', LEFT + x, y_of(axes, columns[x].highest));
        first = false;
    }
}

void plot_write(FILE *out, const struct plot *plot, const struct run *run) {
    fprintf(out, "<figure><figcaption><b>%s</b>", plot->title);
    int lines = 0;
    double peak = 1;
    for (; lines < PLOT_LINES && plot->lines[lines].label; lines++) {
        fprintf(out, "<span><i class=c%d></i>%s</span>", lines, plot->lines[lines].label);
        peak = fmax(peak, series_peak(&run->series[plot->lines[lines].series]));
    }
    double step = plot->top > 0 ? plot->top / TICKS : tick_step(peak, plot->unit_step);
    struct axes axes = {fmax(run->last->process->uptime_ns / 1e9, 0.001),
                        plot->top > 0 ? plot->top : step * ceil(peak / step)};

    fprintf(out, "</figcaption>\n<svg viewBox='0 0 %d %d' role=img aria-label='%s'>",
            LEFT + WIDTH + 24, TOP + HEIGHT + 26, plot->title);
    write_axes(out, plot, axes, step);
    for (int line = 0; line < lines; line++) {
        fprintf(out, "\n<path class='%s c%d' d='", plot->dots ? "dots" : "line", line);
        write_series(out, &run->series[plot->lines[line].series], axes, plot->dots);
        fputs("'/>", out);
    }
    fputs("</svg></figure>\n", out);
}
