// Takes the census with Acton 0.33.0's classes. Acton's builtins must be declared before this file.
#pragma once

#include "telemetry/census.h"

// A hash table has a class for each power-of-two size. These are not in G_methods.
extern struct $TableG_class B_dict_tableG_classes[64];
extern struct $TableG_class B_set_tableG_classes[64];
extern struct $TableG_class B_flatdict_tableG_classes[64];

// Each module registers its class tables in G_methods when it is initialized.
static inline struct census acton_take_census(struct arena *arena) {
    static const struct census_type_array table_classes[] = {
        {B_dict_tableG_classes, sizeof B_dict_tableG_classes},
        {B_set_tableG_classes, sizeof B_set_tableG_classes},
        {B_flatdict_tableG_classes, sizeof B_flatdict_tableG_classes},
    };
    struct census_options options = {
        .types = G_methods->data,
        .type_count = (size_t)G_methods->length,
        .type_arrays = table_classes,
        .type_array_count = sizeof table_classes / sizeof *table_classes,
        .classify_pointer_free = true, // Boxed numbers and flat strings start with their class.
    };
    return telemetry_take_census(arena, &options);
}
