// One screen of `acton-rts top`.
#pragma once

#include "telemetry/schema.h"

struct view {
    const struct snapshot *now;
    const struct snapshot *before; // Rates are since this one, or for NULL since the start.
    size_t rows;                   // The most lines to use.
    bool styled;                   // With escape sequences.
};

void view_write(FILE *out, const struct view *view);
