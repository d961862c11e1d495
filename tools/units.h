// Numbers as people read them, to three digits. Use `.text` within the calling expression.
#pragma once

struct figure {
    char text[32];
};

struct figure as_bytes(double bytes);
struct figure as_duration(double ns);
struct figure as_count(double count);
struct figure as_percent(double share);

// 0 if the whole is.
double ratio(double part, double whole);
