// Keeps MIB mebibytes of small records in a table and replaces them at random, half as many times
// as there are records, making nine temporary records for each. Prints how many it found intact.
#include <stdbool.h>
#include <stdint.h>

#include "bench/argument.h"
#include "bench/gc/heap.h"
#include "bench/random.h"

#define TEMPORARIES 9

// A table slot, and the three objects of a record with their padding.
#define RECORD_BYTES (8 + 32 + 32 + 48)

struct name {
    uint64_t letters[3];
};

struct detail {
    struct record *owner;
    uint64_t readings[4];
};

struct record {
    uint64_t key;
    struct name *name;
    struct detail *detail;
};

static struct record *new_record(uint64_t key) {
    struct record *record = heap_alloc(sizeof *record);
    record->key = key;
    record->name = heap_alloc_atomic(sizeof *record->name);
    *record->name = (struct name){{key, key + 1, key + 2}};
    record->detail = heap_alloc(sizeof *record->detail);
    record->detail->owner = record;
    record->detail->readings[0] = key;
    return record;
}

static bool is_intact(const struct record *record, uint64_t key) {
    return record->key == key && record->name->letters[2] == key + 2 &&
           record->detail->owner == record && record->detail->readings[0] == key;
}

int main(int argc, char **argv) {
    uint64_t slots = ((uint64_t)bench_argument(argc, argv, 1, 1 << 18, "MIB") << 20) / RECORD_BYTES;
    heap_init();
    struct record **table = (struct record **)heap_alloc(slots * sizeof *table);
    for (uint64_t slot = 0; slot < slots; slot++)
        table[slot] = new_record(slot);

    long intact = 0;
    uint64_t state = 1;
    for (uint64_t i = 0; i < slots / 2; i++) {
        struct record *volatile temporaries[TEMPORARIES];
        for (uint64_t key = 0; key < TEMPORARIES; key++)
            temporaries[key] = new_record(key);
        uint64_t slot = bench_random_below(&state, slots);
        table[slot] = new_record(slot);
        for (uint64_t key = 0; key < TEMPORARIES; key++)
            intact += is_intact(temporaries[key], key);
    }

    for (uint64_t slot = 0; slot < slots; slot++)
        intact += is_intact(table[slot], slot);
    printf("%ld\n", intact);
    return 0;
}
