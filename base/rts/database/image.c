// The newest record of each actor and message, outside the collected heap.
#include "image.h"

#include <gc.h>
#include <search.h>
#include <stdlib.h>

struct item {
    int64_t id;
    struct item *older, *newer;
    struct db_buffer bytes;
    void *holder;         // A weak link, which the collector clears.
    struct item *to_scan; // Not NULL once it is marked.
};

static void *by_id;
static struct item ring = {.older = &ring, .newer = &ring};
static int64_t lowest_id;

// Ids come in order, and not every system balances its trees.
static int compare_scrambled(const void *left, const void *right) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t first = *(const uint64_t *)left * odd, second = *(const uint64_t *)right * odd;
    return (first > second) - (first < second);
}

static struct item *find(int64_t id) {
    struct item **found = tfind(&id, &by_id, compare_scrambled);
    return found ? *found : NULL;
}

static struct db_record record_of(const struct item *item) {
    struct db_view bytes = db_view_of(&item->bytes);
    return db_take_record(&bytes);
}

static void leave_ring(struct item *item) {
    item->older->newer = item->newer;
    item->newer->older = item->older;
}

static void keep(struct db_record record) {
    struct item *item = find(record.id);
    if (item) {
        leave_ring(item);
    } else {
        item = db_must_have(calloc(1, sizeof *item));
        item->id = record.id;
        db_must_have(tsearch(item, &by_id, compare_scrambled));
    }
    item->bytes.size = 0;
    db_put_record(&item->bytes, record);
    item->older = ring.older;
    item->newer = &ring;
    ring.older = ring.older->newer = item;
}

static void note_id(int64_t id) {
    if (id < lowest_id)
        lowest_id = id;
}

void db_image_apply(struct db_view records) {
    while (records.size) {
        struct db_record record = db_take_record(&records);
        note_id(record.id);
        for (struct db_view references = record.references; references.size;)
            note_id(db_take_number(&references));
        if (record.kind != DB_LOWEST_ID)
            keep(record);
    }
}

static bool is_held(struct item *item) {
    return __atomic_load_n(&item->holder, __ATOMIC_RELAXED);
}

void db_image_hold(int64_t id, void *actor) {
    struct item *item = find(id);
    if (!item || is_held(item))
        return;
    item->holder = actor;
    if (GC_general_register_disappearing_link(&item->holder, actor) == GC_NO_MEMORY)
        db_must_have(NULL);
}

// `stack` ends with the ring's head.
static void mark(struct item *item, struct item **stack) {
    if (item && !item->to_scan) {
        item->to_scan = *stack;
        *stack = item;
    }
}

static void mark_needed(void) {
    struct item *stack = &ring;
    for (struct item *item = ring.newer; item != &ring; item = item->newer) {
        enum db_kind kind = record_of(item).kind;
        if (kind == DB_QUEUED || kind == DB_TIMER || is_held(item))
            mark(item, &stack);
    }
    while (stack != &ring) {
        struct db_view references = record_of(stack).references;
        for (stack = stack->to_scan; references.size;)
            mark(find(db_take_number(&references)), &stack);
    }
}

void db_image_checkpoint(struct db_buffer *records) {
    mark_needed();
    db_put_record(records, (struct db_record){.id = lowest_id, .kind = DB_LOWEST_ID});
    for (struct item *item = ring.newer, *newer; item != &ring; item = newer) {
        newer = item->newer;
        if (item->to_scan) {
            item->to_scan = NULL;
            db_put_raw(records, db_view_of(&item->bytes));
        } else {
            leave_ring(item);
            tdelete(item, &by_id, compare_scrambled);
            free(item->bytes.data);
            free(item);
        }
    }
}

void db_image_visit(void (*visit)(struct db_record record, void *context), void *context) {
    for (struct item *item = ring.newer; item != &ring; item = item->newer)
        visit(record_of(item), context);
}

int64_t db_image_lowest_id(void) {
    return lowest_id;
}
