// Chooses the unit of a number.
#include "tools/units.h"

#include <math.h>
#include <stdio.h>

struct unit {
    double size;
    const char *name;
};

#define IN_UNITS(value, units) in_units(value, units, sizeof(units) / sizeof *(units))

// `units` are in rising order.
static struct figure in_units(double value, const struct unit *units, size_t count) {
    while (--count > 0 && value >= units[1].size * 0.9995)
        units++;
    double scaled = value / units->size;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, scaled >= 999.5 ? "%.0f%s" : "%.3g%s", scaled,
             units->name);
    return figure;
}

struct figure as_bytes(double bytes) {
    static const struct unit units[] = {
        {1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}};
    return IN_UNITS(round(bytes), units);
}

struct figure as_duration(double ns) {
    static const struct unit units[] = {{1, " ns"},        {1e3, " µs"},   {1e6, " ms"},
                                        {1e9, " s"},       {60e9, " min"}, {3600e9, " h"},
                                        {86400e9, " days"}};
    return ns > 0 ? IN_UNITS(ns, units) : (struct figure){"0"};
}

struct figure as_count(double count) {
    static const struct unit units[] = {{1, ""}, {1e3, "k"}, {1e6, "M"}, {1e9, "G"}};
    return IN_UNITS(round(count * 10) / 10, units);
}

struct figure as_percent(double share) {
    static const struct unit units[] = {{1, "%"}};
    return IN_UNITS(round(share * 1000) / 10, units);
}

double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}
