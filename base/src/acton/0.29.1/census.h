// Takes the census with Acton 0.29.1's classes. Acton's builtins must be declared before this file.
#pragma once

#include "telemetry/census.h"

// Each module registers its class tables in G_methods when it is initialized.
static inline struct census acton_take_census(struct arena *arena) {
    struct census_options options = {.types = G_methods->data,
                                     .type_count = (size_t)G_methods->length};
    return telemetry_take_census(arena, &options);
}
