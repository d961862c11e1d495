// The first word of an object is only compared, never dereferenced: it need not be a pointer.
#include "telemetry/census.h"

#include <stdlib.h>

#include "gc/collector.h"

// An open-addressed table of rows by class, at most a quarter full.
struct counter {
    const struct census_options *options;
    struct census *census;
    struct census_row *slots;
    size_t mask;
};

// The slot of `type`, or the empty one where it would be inserted.
static struct census_row *find_slot(const struct counter *counter, const void *type) {
    size_t slot = (size_t)(((uint64_t)(uintptr_t)type * 0x9E3779B97F4A7C15U) >> 32) & counter->mask;
    while (counter->slots[slot].type && counter->slots[slot].type != type)
        slot = (slot + 1) & counter->mask;
    return &counter->slots[slot];
}

// NULL if `object` has no class.
static struct census_row *find_class_row(const struct counter *counter, const void *object) {
    const void *first_word = *(const void *const *)object;
    for (size_t i = 0; i < counter->options->type_array_count; i++) {
        struct census_type_array array = counter->options->type_arrays[i];
        if ((uintptr_t)first_word - (uintptr_t)array.start < array.bytes)
            return find_slot(counter, array.start);
    }
    struct census_row *row = find_slot(counter, first_word);
    return row->type ? row : NULL;
}

static void count_object(const void *object, size_t bytes, int scanned, void *context) {
    const struct counter *counter = context;
    struct census_row *row = NULL;
    if (scanned || counter->options->classify_pointer_free)
        row = find_class_row(counter, object);
    if (!row)
        row = scanned ? &counter->census->other_scanned : &counter->census->other_pointer_free;
    row->objects++;
    row->bytes += bytes;
}

static int compare_bytes_descending(const void *left, const void *right) {
    uint64_t left_bytes = ((const struct census_row *)left)->bytes;
    uint64_t right_bytes = ((const struct census_row *)right)->bytes;
    return (left_bytes < right_bytes) - (left_bytes > right_bytes);
}

struct census telemetry_take_census(struct arena *arena, const struct census_options *options) {
    size_t slot_count = 4;
    while (slot_count < 4 * (options->type_count + options->type_array_count))
        slot_count *= 2;
    struct census census = {.classes = TELEMETRY_NEW(arena, struct census_row, slot_count)};
    struct counter counter = {options, &census, census.classes, slot_count - 1};
    for (size_t i = 0; i < options->type_count; i++)
        find_slot(&counter, options->types[i])->type = options->types[i];
    for (size_t i = 0; i < options->type_array_count; i++)
        find_slot(&counter, options->type_arrays[i].start)->type = options->type_arrays[i].start;

    gc_visit_live_objects(count_object, &counter);

    qsort(census.classes, slot_count, sizeof *census.classes, compare_bytes_descending);
    while (census.classes[census.class_count].objects > 0)
        census.class_count++;
    return census;
}
