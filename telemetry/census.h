// Counts the live objects of the heap by class.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "telemetry/arena.h"

struct census_row {
    const void *type; // A class table, or NULL in the two rows for objects without one.
    uint64_t objects;
    uint64_t bytes;
};

// What reports call the two rows without a class.
#define CENSUS_OTHER_SCANNED "(no class, with pointers)"
#define CENSUS_OTHER_POINTER_FREE "(no class, plain data)"

struct census {
    struct census_row *classes; // Those with live objects, most bytes first.
    size_t class_count;
    struct census_row other_scanned; // The arrays behind lists and dicts, for one.
    struct census_row other_pointer_free;
};

// An array of class tables whose objects share one row, that of the array's first element.
struct census_type_array {
    const void *start;
    size_t bytes;
};

// An object belongs to a class if its first word is one of `types` or points into a type array.
struct census_options {
    void *const *types; // May hold NULLs and duplicates.
    size_t type_count;
    const struct census_type_array *type_arrays;
    size_t type_array_count;
    // Pointer-free memory is not cleared: with this set, a buffer whose first word has not been
    // written yet may be counted under the class of the previous object at its address.
    bool classify_pointer_free;
};

// Collects, then takes the census. The calling thread must be registered with the collector.
struct census telemetry_take_census(struct arena *arena, const struct census_options *options);
