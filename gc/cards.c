// Tracks writes with the cards that the write barrier dirties.
//
// The compiler omits the barrier where a thread initializes or bulk-copies into an object that it
// holds in a local variable. Such stores can follow their card at any distance, so a card may be
// cleaned only after a stop has seen what the threads hold. There are therefore two tables. Each
// stop exchanges them: the program dirties the current one, and the collector cleans the retired
// one, also while the program runs. The invariant is that each store made after a stop, into an
// object that may be marked, is in a dirty card of that stop's current table by the next stop:
//
//   - a store with the barrier dirties its own card;
//   - the stop dirties each object that a stack or a register points into (gc/roots.c);
//   - the stop dirties the blocks that threads allocate from, and so does a refill during a
//     concurrent cycle (gc/supply.c);
//   - any other allocation dirties its object (gc/alloc.c);
//   - objects of the rescanned kind always count as dirty.
//
// The stop orders the program's stores before the collector's reads, so no fence is needed.
#include "gc/cards.h"

#include <string.h>

#include "gc/barrier.h"
#include "gc/bdwgc.h"
#include "gc/heap.h"
#include "gc/tracking.h"

#define CARDS_PER_BLOCK (GC_BLOCK_BYTES / GC_CARD_BYTES)

_Static_assert(CARDS_PER_BLOCK % sizeof(uint64_t) == 0, "a block's cards are whole words");

struct gc_barrier gc_barrier;

// Exchanged with gc_barrier.cards while the world is stopped.
static uint8_t *retired_cards;

static uint8_t *get_current_cards(void) {
    return (uint8_t *)gc_barrier.cards;
}

void gc_dirty_cards(const void *start, size_t bytes) {
    uintptr_t offset = (uintptr_t)start - gc_barrier.heap_base;
    if (offset >= gc_barrier.heap_bytes || bytes == 0)
        return;
    size_t first = offset / GC_CARD_BYTES;
    memset(get_current_cards() + first, 1, (offset + bytes - 1) / GC_CARD_BYTES + 1 - first);
    GC_reachable_here(start);
}

void gc_cards_dirty_object(const void *address) {
    uintptr_t offset = (uintptr_t)address - gc_barrier.heap_base;
    struct gc_object object;
    if (offset < gc_barrier.heap_bytes && gc_heap_find(gc_heap.table, offset, &object) &&
        (object.block.flags & GC_BLOCK_POINTERS))
        gc_dirty_cards(gc_heap.base + object.offset, object.bytes);
}

__attribute__((no_sanitize("address", "thread"))) void gc_cards_dirty_referenced(const char *start,
                                                                                 size_t bytes) {
    if (!gc_barrier_is_active())
        return;
    for (size_t offset = 0; offset < bytes; offset += sizeof(void *))
        gc_cards_dirty_object(*(const void *const *)(start + offset));
}

void gc_hook_dirty(const void *address) {
    if (gc_barrier_is_active())
        gc_dirty_cards(HBLKPTR(address), GC_BLOCK_BYTES);
}

static bool activate_barrier(char *start, size_t bytes) {
    retired_cards = gc_heap_reserve_table(CARDS_PER_BLOCK);
    gc_barrier.cards = gc_heap_reserve_table(CARDS_PER_BLOCK);
    gc_barrier.heap_base = (uintptr_t)start;
    gc_barrier.heap_bytes = bytes;
    return true;
}

static void deactivate_barrier(void) {
    gc_barrier.heap_bytes = 0;
}

static void exchange_tables(void) {
    uint8_t *current_cards = get_current_cards();
    gc_barrier.cards = retired_cards;
    retired_cards = current_cards;
}

static bool has_dirty_card(const uint8_t *cards) {
    uint64_t any = 0;
    for (size_t i = 0; i < CARDS_PER_BLOCK / sizeof any; i++)
        any |= ((const uint64_t *)cards)[i];
    return any != 0;
}

// Reports each run of a block's cards that are dirty in either `cards` or `other_cards`.
static void visit_dirty_runs(char *block, const uint8_t *cards, const uint8_t *other_cards,
                             gc_written_visitor *visit, void *context) {
    for (size_t first = 0; first < CARDS_PER_BLOCK; first++) {
        size_t end = first;
        while (end < CARDS_PER_BLOCK && (cards[end] | other_cards[end]))
            end++;
        if (end > first)
            visit(block + first * GC_CARD_BYTES, block + end * GC_CARD_BYTES, context);
        first = end;
    }
}

// With `clean`, reports the retired table and cleans it. Otherwise reports both tables.
static void find_dirty_cards(char *start, char *end, bool clean, gc_written_visitor *visit,
                             void *context) {
    const uint8_t *other_table = clean ? retired_cards : get_current_cards();
    for (size_t index = gc_heap_block_of(start); index < gc_heap_block_of(end); index++) {
        uint8_t *cards = retired_cards + index * CARDS_PER_BLOCK;
        const uint8_t *other_cards = other_table + index * CARDS_PER_BLOCK;
        char *block = gc_heap_address(index);
        if (gc_heap_block(index).kind == GC_RESCANNED_KIND) {
            visit(block, block + GC_BLOCK_BYTES, context);
        } else if (has_dirty_card(cards) || has_dirty_card(other_cards)) {
            visit_dirty_runs(block, cards, other_cards, visit, context);
            if (clean)
                memset(cards, 0, CARDS_PER_BLOCK);
        }
    }
}

static void clean_retired_cards(char *start, char *end, bool clean) {
    if (clean)
        memset(retired_cards + gc_heap_block_of(start) * CARDS_PER_BLOCK, 0,
               (size_t)(end - start) / GC_CARD_BYTES);
}

// Stock Acton reports its write barrier under this name.
const struct gc_tracker gc_barrier_tracker = {
    .name = "manual",
    .vdb = GC_VDB_MANUAL,
    .open = activate_barrier,
    .close = deactivate_barrier,
    .find_written = find_dirty_cards,
    .watch_range = clean_retired_cards,
    .retire_writes = exchange_tables,
};
