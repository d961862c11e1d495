// Cleanups: finalizers that put an owner before what it owns, and tolerate cycles.
//
// As in BDWGC, marking from each unreachable object leaves unmarked those that no other one owns,
// and they are ready. An object that reaches itself comes out marked, and BDWGC never finalizes it;
// but every actor that has handed out a callback may be such an object. So the objects are taken
// oldest first, and one that marks itself is ready too: nothing older owns it.
#include "gc/cleanup.h"

#include <stdlib.h>

#include "gc/arithmetic.h"
#include "gc/cleanup_order.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "gc/mark_pool.h"
#include "gc/thread.h"

// A cycle that has lost two members and is still there goes as a whole, not one per collection.
#define COLLECTIONS_BEFORE_CYCLE_GOES 2

struct cleanup {
    void *object;
    void (*run)(void *object, void *unused);
    uint32_t waited; // Collections in a row that found it unreachable, but owned.
    bool unreachable;
    bool reaches_itself;
};

// In the C heap, which the collector does not scan.
struct cleanups {
    struct cleanup *items;
    size_t count;
    size_t capacity;
};

// A cleanup passes through these in order. The collector alone uses `watched` and `found`; the
// others are under the allocator's lock.
static struct cleanups registered;
static struct cleanups watched;
static struct cleanups found;
static struct cleanups ready;
static size_t ready_head;
static size_t pending_count; // In all but `ready`.
static uint64_t fruitless_collections;
static void (*notify)(void);

static void append(struct cleanups *list, struct cleanup cleanup) {
    if (list->count == list->capacity) {
        list->capacity = gc_max(2 * list->capacity, 64);
        struct cleanup *items = realloc(list->items, list->capacity * sizeof cleanup);
        if (items == NULL)
            gc_fail("Out of memory for a table of %zu cleanups.", list->capacity);
        list->items = items;
    }
    list->items[list->count++] = cleanup;
}

static void clear(struct cleanups *list) {
    free(list->items);
    *list = (struct cleanups){NULL, 0, 0};
}

static void move_all(struct cleanups *to, struct cleanups *from) {
    for (size_t i = 0; i < from->count; i++)
        append(to, from->items[i]);
    clear(from);
}

void gc_cleanup_register(void *object, void (*cleanup)(void *object, void *unused)) {
    gc_lock();
    append(&registered, (struct cleanup){.object = object, .run = cleanup});
    pending_count++;
    fruitless_collections = 0;
    gc_unlock();
}

void gc_cleanup_set_notifier(void (*notifier)(void)) {
    gc_lock();
    notify = notifier;
    gc_unlock();
}

bool gc_cleanup_any_registered(void) {
    return pending_count > 0 || GC_fo_entries > 0;
}

uint64_t gc_cleanup_fruitless_collections(void) {
    return fruitless_collections;
}

static void mark_objects(const struct cleanups *list, size_t first) {
    if (first < list->count)
        gc_marker_scan_now(gc_main_marker, (const char *)&list->items[first],
                           (list->count - first) * sizeof(struct cleanup));
}

void gc_cleanup_push_roots(void) {
    mark_objects(&found, 0);
    mark_objects(&ready, ready_head);
}

void gc_cleanup_watch_new(void) {
    move_all(&watched, &registered);
}

static struct gc_object object_of(const struct cleanup *cleanup) {
    struct gc_object object;
    gc_heap_find(gc_heap.table, (size_t)((char *)cleanup->object - gc_heap.base), &object);
    return object;
}

static bool is_marked(const struct cleanup *cleanup) {
    struct gc_object object = object_of(cleanup);
    return gc_marks_test(gc_marks.live, gc_marks_slot(&object));
}

static void mark_what_it_owns(struct gc_marker *marker, const struct cleanup *cleanup) {
    struct gc_object object = object_of(cleanup);
    char *start = gc_heap.base + object.offset;
    char *end = start + object.bytes;
    gc_marker_push_objects(marker, start, end, object.block, start, end);
    gc_pool_drain(marker, (struct gc_drain){1, false, GC_NEVER});
}

// Returns how long an object must have waited to go with a cycle that will not dissolve.
static uint32_t mark_from_unreachable(struct gc_marker *marker) {
    uint32_t overdue = UINT32_MAX;
    for (struct cleanup *item = watched.items; item < watched.items + watched.count; item++) {
        item->reaches_itself = false;
        if (!item->unreachable || is_marked(item))
            continue;
        mark_what_it_owns(marker, item);
        item->reaches_itself = is_marked(item);
        if (item->reaches_itself && item->waited >= COLLECTIONS_BEFORE_CYCLE_GOES)
            overdue = (uint32_t)gc_min(overdue, item->waited);
    }
    return overdue;
}

void gc_cleanup_find_ready(struct gc_marker *marker) {
    if (watched.count == 0)
        return;
    for (size_t i = 0; i < watched.count; i++)
        watched.items[i].unreachable = !is_marked(&watched.items[i]);
    uint32_t overdue = mark_from_unreachable(marker);

    size_t kept = 0;
    for (size_t i = 0; i < watched.count; i++) {
        struct cleanup item = watched.items[i];
        if (item.unreachable &&
            (item.reaches_itself || !is_marked(&item) || item.waited >= overdue)) {
            struct gc_object object = object_of(&item);
            gc_marks_set(gc_marks.live, gc_marks_slot(&object));
            append(&found, item);
        } else {
            item.waited = item.unreachable ? item.waited + 1 : 0;
            watched.items[kept++] = item;
        }
    }
    watched.count = kept;
    if (kept == 0)
        clear(&watched);
}

void gc_cleanup_publish(void) {
    fruitless_collections = found.count == 0 ? fruitless_collections + 1 : 0;
    pending_count -= found.count;
    move_all(&ready, &found);
    if (notify != NULL && (ready_head < ready.count || GC_should_invoke_finalizers()))
        notify();
}

static bool take_ready(struct cleanup *cleanup) {
    gc_lock();
    bool any = ready_head < ready.count;
    if (any) {
        *cleanup = ready.items[ready_head++];
    } else {
        clear(&ready);
        ready_head = 0;
    }
    gc_unlock();
    return any;
}

size_t gc_cleanup_run_ready(void) {
    size_t count = 0;
    for (struct cleanup cleanup; take_ready(&cleanup); count++)
        cleanup.run(cleanup.object, NULL);
    return count + (size_t)GC_invoke_finalizers();
}
