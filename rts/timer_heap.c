// Orders timers by deadline.
#include "rts/timer_heap.h"

#include "rts/base.h"

void rts_timer_heap_add(struct rts_timer_heap *heap, struct rts_message *timer) {
    uint64_t key = gc_max(timer->baseline_ns, heap->floor_ns);
    int level = (63 - __builtin_clzll((key ^ heap->floor_ns) | 1)) / RTS_TIMER_DIGIT_BITS;
    uint64_t digit = (key >> (level * RTS_TIMER_DIGIT_BITS)) % RTS_TIMER_SLOTS;
    struct rts_timer_slot *slot = &heap->slots[level][digit];
    if (!slot->timers.first) {
        slot->earliest_ns = slot->latest_ns = key;
        heap->occupied[level] |= UINT64_C(1) << digit;
    }
    slot->earliest_ns = gc_min(slot->earliest_ns, key);
    slot->latest_ns = gc_max(slot->latest_ns, key);
    rts_message_list_append(&slot->timers, timer);
}

// RTS_TIMER_LEVELS if the heap is empty.
static int lowest_level(const struct rts_timer_heap *heap) {
    int level = 0;
    while (level < RTS_TIMER_LEVELS && !heap->occupied[level])
        level++;
    return level;
}

static struct rts_timer_slot *first_slot(struct rts_timer_heap *heap, int level) {
    return &heap->slots[level][__builtin_ctzll(heap->occupied[level])];
}

uint64_t rts_timer_heap_earliest(struct rts_timer_heap *heap) {
    int level = lowest_level(heap);
    return level < RTS_TIMER_LEVELS ? first_slot(heap, level)->earliest_ns : GC_NEVER;
}

struct rts_message *rts_timer_heap_take(struct rts_timer_heap *heap, uint64_t now_ns) {
    for (;;) {
        int level = lowest_level(heap);
        if (level == RTS_TIMER_LEVELS || first_slot(heap, level)->earliest_ns > now_ns)
            return NULL;
        struct rts_timer_slot slot = *first_slot(heap, level);
        first_slot(heap, level)->timers = (struct rts_message_list){0};
        heap->occupied[level] &= heap->occupied[level] - 1;
        heap->floor_ns = slot.earliest_ns;

        if (slot.earliest_ns == slot.latest_ns) {
            if (lowest_level(heap) == RTS_TIMER_LEVELS)
                heap->floor_ns = 0;
            return slot.timers.first;
        }
        for (struct rts_message *timer = slot.timers.first, *next; timer; timer = next) {
            next = timer->next;
            rts_timer_heap_add(heap, timer);
        }
    }
}
