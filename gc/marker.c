// The marking loop.
//
// It works in batches of two passes: gather the words that point into the heap, then mark their
// objects and push the new ones. Marks and objects are prefetched a batch at a time, so that their
// cache misses overlap; pointer by pointer, each would wait for the one before.
#include "gc/marker.h"

#include <errno.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/barrier.h"
#include "gc/cards.h"
#include "gc/class_layout.h"
#include "gc/failure.h"
#include "gc/mark_pool.h"
#include "gc/marks.h"
#include "gc/pages.h"
#include "gc/verify.h"

#define INLINE static inline __attribute__((always_inline))
// Roots and objects are read whole, padding and other threads' variables included.
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

#define BATCH_ENTRIES 64
#define PIECE_WORDS 32
#define PIECE_BYTES (PIECE_WORDS * sizeof(word))
// A long entry gives a batch one piece; and more, up to a stretch, while the batch is still short.
#define SHORT_BATCH_WORDS 256
#define STRETCH_BYTES 4096
// A bitmap descriptor names up to CPP_WORDSZ words, which is more than a piece has.
#define BATCH_BYTES ((BATCH_ENTRIES * CPP_WORDSZ + SHORT_BATCH_WORDS) * sizeof(word))
#define LOOKAHEAD_BYTES (2 * PIECE_BYTES)
#define SLICE_BYTES (12 * 1024)

_Static_assert(GC_MARKER_SLICE_DEPTH + (SLICE_BYTES + BATCH_BYTES) / sizeof(word) <
                   GC_MARKER_STACK_ENTRIES,
               "each word of a slice may add an entry");

struct gc_marker *gc_main_marker;

static atomic_size_t false_pointers;

// Offsets from the heap's base.
typedef size_t batch_t[BATCH_BYTES / sizeof(word)];

// Copied, so that the loops keep it in registers.
struct view {
    char *base;
    size_t reserved_bytes;
};

INLINE struct view current_view(void) {
    return (struct view){gc_heap.base, gc_heap.reserved_bytes};
}

struct gc_marker *gc_marker_create(void) {
    struct gc_marker *marker = gc_pages_map(sizeof *marker);
    if (marker == NULL)
        gc_fail("Cannot map memory for a mark stack: %s.", strerror(errno));
    return marker;
}

void gc_marker_destroy(struct gc_marker *marker) {
    gc_pages_unmap(marker, sizeof *marker);
}

void gc_marker_reset_false_pointers(void) {
    false_pointers = 0;
}

// BDWGC then keeps new objects away from the block. The cap matters with a small page-hash table,
// which could otherwise rule out every block.
__attribute__((noinline, cold)) static void note_false_pointer(size_t offset) {
    size_t block = offset / GC_BLOCK_BYTES;
    gc_verify_note_false_pointer(block);
    if (gc_heap_block(block).granules != 0)
        return; // The slack behind a block's last object.
    if (atomic_fetch_add_explicit(&false_pointers, 1, memory_order_relaxed) < PHT_ENTRIES / 8)
        GC_add_to_black_list_stack((word)gc_heap.base + offset);
}

static word kind_descriptor(struct gc_block block, size_t bytes) {
    const struct obj_kind *kind = &GC_obj_kinds[block.kind];
    return kind->ok_descriptor + (kind->ok_relocate_descr ? bytes : 0);
}

// Appends to a batch at `end`, and returns its new end. The batch needs room for every word.
UNCHECKED INLINE size_t *gather(struct view view, size_t *end, const char *start, size_t bytes) {
    const word *field = (const word *)start;
    do {
        // Without a branch: which fields hold pointers is hard to predict.
        size_t offset = __atomic_load_n(field, __ATOMIC_RELAXED) - (word)view.base;
        *end = offset;
        end += offset < view.reserved_bytes;
    } while (++field < (const word *)(start + bytes));
    return end;
}

// As gather(), for the words that a bitmap descriptor names. Adds their size to `scanned_bytes`.
UNCHECKED INLINE size_t *gather_bitmap(struct view view, size_t *end, const char *start,
                                       word descriptor, size_t *scanned_bytes) {
    for (word bits = descriptor & ~(word)GC_DS_TAGS; bits != 0; bits &= bits - 1) {
        size_t index = CPP_WORDSZ - 1 - (size_t)__builtin_ctzll(bits);
        end = gather(view, end, start + index * sizeof(word), sizeof(word));
        *scanned_bytes += sizeof(word);
    }
    return end;
}

// Whether a pointer goes to the start of a marked object in the given block. The marks of other
// blocks would have to be fetched first; block 0 stands in for them, since it stays empty.
INLINE bool is_marked_neighbour(const uint64_t *marks, size_t offset, size_t block) {
    size_t near = offset / GC_BLOCK_BYTES == block ? offset : 0;
    return !RTS_CFG_GC_MARK_BIT_PER_OBJECT && gc_marks_test(marks, near / GC_GRANULE);
}

typedef word piece_t __attribute__((ext_vector_type(PIECE_WORDS), aligned(sizeof(word))));
typedef bool piece_mask_t __attribute__((ext_vector_type(PIECE_WORDS)));

// As gather(), for one piece, without the pointers to marked neighbours. A page that is scanned
// again after a write tends to be full of them.
UNCHECKED INLINE size_t *gather_piece(struct view view, size_t *end, const char *start) {
    const uint64_t *marks = gc_marks.marking;
    size_t block = ((word)start - (word)view.base) / GC_BLOCK_BYTES;
    union {
        piece_t all;
        size_t each[PIECE_WORDS];
    } offsets = {*(const volatile piece_t *)start - (word)view.base};
    piece_mask_t in_heap = __builtin_convertvector(offsets.all < view.reserved_bytes, piece_mask_t);
    for (uint32_t left = __builtin_bit_cast(uint32_t, in_heap); left != 0; left &= left - 1) {
        size_t offset = offsets.each[__builtin_ctz(left)];
        *end = offset;
        end += !is_marked_neighbour(marks, offset, block);
    }
    return end;
}

// The marks that a marker is adding to one unit.
struct edit {
    size_t unit;
    uint64_t before;
    uint64_t after;
};

// Both markers scan such objects, which does no harm; but only the first may count them.
__attribute__((noinline, cold)) static void uncount(struct gc_marker *marker, size_t unit,
                                                    uint64_t lost) {
    struct gc_block block = gc_heap_block(unit * GC_MARK_UNIT_SLOTS / GC_BLOCK_GRANULES);
    *(block.flags & GC_BLOCK_POINTERS ? &marker->marked.scanned : &marker->marked.atomic) -=
        (uint64_t)__builtin_popcountll(lost) * gc_block_object_bytes(block);
}

INLINE void write_edit(struct gc_marker *marker, uint64_t *marks, struct edit edit, bool shared) {
    if (edit.after == edit.before)
        return;
    uint64_t lost =
        gc_marks_add_to_unit(marks, edit.unit, edit.before, edit.after & ~edit.before, shared);
    if (__builtin_expect(lost != 0, 0))
        uncount(marker, edit.unit, lost);
}

INLINE mse entry_for(char *base, const struct gc_object *object) {
    unsigned layout = object->block.flags & (GC_BLOCK_DESCRIBED | GC_BLOCK_CLASSES);
    word descriptor = __builtin_unpredictable(layout != 0) ? GC_CLASS_DESCRIPTOR : object->bytes;
    if (__builtin_expect(layout == GC_BLOCK_DESCRIBED, 0))
        descriptor = kind_descriptor(object->block, object->bytes);
    return (mse){base + object->offset, {descriptor}};
}

// Marks a batch's objects, and stores the new ones that need a scan from `next` up.
//
// Neighbours tend to be found together, so their marks are written together: one atomic operation
// for each word of marks, not for each object.
INLINE mse *mark(struct gc_marker *marker, const size_t *batch, const size_t *end, mse *next,
                 bool shared) {
    char *base = gc_heap.base;
    const _Atomic struct gc_block *table = gc_heap.table;
    uint64_t *marks = gc_marks.marking;
    for (const size_t *offset = batch; offset != end; offset++) {
        __builtin_prefetch((const void *)&table[*offset / GC_BLOCK_BYTES]);
        gc_marks_prefetch(marks, *offset);
    }

    struct edit edit = {SIZE_MAX, 0, 0};
    for (const size_t *offset = batch; offset != end; offset++) {
        struct gc_object object;
        if (__builtin_expect(!gc_heap_find(table, *offset, &object), 0)) {
            note_false_pointer(*offset);
            continue;
        }
        size_t slot = gc_marks_slot(&object);
        if (slot / GC_MARK_UNIT_SLOTS != edit.unit) {
            write_edit(marker, marks, edit, shared);
            edit.unit = slot / GC_MARK_UNIT_SLOTS;
            edit.before = edit.after = gc_marks_read_unit(marks, edit.unit);
        }
        uint64_t bit = UINT64_C(1) << slot % GC_MARK_UNIT_SLOTS;
        if (edit.after & bit)
            continue;
        edit.after |= bit;
        if (object.block.flags & GC_BLOCK_POINTERS) {
            marker->marked.scanned += object.bytes;
            gc_heap_prefetch(base + object.offset);
            *next++ = entry_for(base, &object);
        } else {
            marker->marked.atomic += object.bytes;
        }
    }
    write_edit(marker, marks, edit, shared);
    return next;
}

// Out of line, where the loop has the registers to itself.
__attribute__((noinline)) static mse *mark_shared(struct gc_marker *marker, const size_t *batch,
                                                  const size_t *end, mse *next) {
    return mark(marker, batch, end, next, true);
}

__attribute__((noinline)) static mse *mark_alone(struct gc_marker *marker, const size_t *batch,
                                                 const size_t *end, mse *next) {
    return mark(marker, batch, end, next, false);
}

static void mark_and_push(struct gc_marker *marker, const size_t *batch, const size_t *end) {
    mse *next = mark_shared(marker, batch, end, marker->stack + marker->depth);
    marker->depth = (size_t)(next - marker->stack);
}

// The descriptor that an object carries itself, or in the type that its first word points at.
UNCHECKED static word own_descriptor(const char *object, word descriptor) {
    signed_word position = (signed_word)descriptor - GC_DS_PER_OBJECT;
    if (position >= 0)
        return *(const word *)(object + position);
    const char *type = *(const char *const *)object;
    return type == NULL ? 0 : *(const word *)(type - position - GC_INDIR_PER_OBJ_BIAS);
}

static void push_layout(const char *start, uintptr_t descriptor, void *marker) {
    gc_marker_push(marker, start, descriptor);
}

// Expands an entry that is neither a length nor a bitmap into further entries. The stack must be no
// deeper than at the start of a slice.
UNCHECKED static void scan_described(struct gc_marker *marker, char *object, word descriptor) {
    if ((descriptor & GC_DS_TAGS) == GC_DS_PROC) {
        mse *top = PROC(descriptor)((word *)object, marker->stack + marker->depth - 1,
                                    marker->stack + GC_MARKER_STACK_ENTRIES, ENV(descriptor));
        marker->depth = (size_t)(top + 1 - marker->stack);
    } else if (descriptor == GC_CLASS_DESCRIPTOR) {
        gc_visit_class_layout(object, push_layout, marker);
    } else {
        gc_marker_push(marker, object, own_descriptor(object, descriptor));
    }
}

// Gathers from the start of an entry that is longer than a piece, and returns how many bytes.
UNCHECKED INLINE size_t gather_stretch(struct view view, const size_t *batch, size_t **end,
                                       mse entry) {
    size_t last = gc_min(entry.mse_descr.w, STRETCH_BYTES) - PIECE_BYTES;
    size_t taken = 0;
    // The processor does not look beyond the page by itself.
    size_t ahead = entry.mse_descr.w > STRETCH_BYTES ? STRETCH_BYTES : LOOKAHEAD_BYTES;
    do {
        for (size_t line = 0; line < PIECE_BYTES; line += GC_CACHE_LINE_BYTES)
            gc_heap_prefetch(entry.mse_start + taken + ahead + line);
        *end = gather_piece(view, *end, entry.mse_start + taken);
        taken += PIECE_BYTES;
    } while (taken <= last && *end < batch + SHORT_BATCH_WORDS);
    return taken;
}

UNCHECKED void gc_marker_slice(struct gc_marker *marker, bool shared) {
    struct view view = current_view();
    mse *next = marker->stack + marker->depth;
    mse described[BATCH_ENTRIES];
    size_t described_count = 0;
    for (size_t done = 0; done < SLICE_BYTES && next != marker->stack && described_count == 0;) {
        batch_t batch;
        size_t *end = batch;
        // The oldest entry comes first: its prefetch has had the most time.
        const mse *top = next;
        next -= gc_min((size_t)(next - marker->stack), BATCH_ENTRIES);
        for (const mse *source = next; source != top; source++) {
            mse entry = *source;
            size_t bytes = entry.mse_descr.w;
            if (bytes & GC_DS_TAGS) {
                word descriptor = bytes == GC_CLASS_DESCRIPTOR
                                      ? gc_read_class_descriptor(entry.mse_start)
                                      : bytes;
                if (__builtin_expect((descriptor & GC_DS_TAGS) == GC_DS_BITMAP, 1))
                    end = gather_bitmap(view, end, entry.mse_start, descriptor, &done);
                else
                    described[described_count++] = entry;
            } else if (__builtin_expect(bytes <= PIECE_BYTES, 1)) {
                end = gather(view, end, entry.mse_start, bytes);
                done += bytes;
            } else {
                size_t taken = gather_stretch(view, batch, &end, entry);
                if (taken < bytes)
                    *next++ = (mse){entry.mse_start + taken, {bytes - taken}};
                done += taken;
            }
        }
        next = (shared ? mark_shared : mark_alone)(marker, batch, end, next);
    }
    marker->depth = (size_t)(next - marker->stack);
    for (size_t i = 0; i < described_count; i++) {
        gc_pool_spill(marker);
        scan_described(marker, described[i].mse_start, described[i].mse_descr.w);
    }
}

UNCHECKED void gc_marker_scan_now(struct gc_marker *marker, const char *start, size_t bytes) {
    for (size_t done = 0; done < bytes; done += BATCH_BYTES) {
        batch_t batch;
        size_t piece_bytes = gc_min(bytes - done, BATCH_BYTES);
        mark_and_push(marker, batch, gather(current_view(), batch, start + done, piece_bytes));
        gc_pool_spill(marker);
    }
}

void gc_marker_push(struct gc_marker *marker, const char *start, word descriptor) {
    if (descriptor == 0)
        return;
    gc_heap_prefetch(start);
    marker->stack[marker->depth++] = (mse){(ptr_t)start, {descriptor}};
    gc_pool_spill(marker);
}

void gc_marker_push_objects(struct gc_marker *marker, char *start, char *end, struct gc_block block,
                            const char *from, const char *to) {
    if (!(block.flags & GC_BLOCK_POINTERS) || end <= from || to <= start)
        return;
    // A large table with a few dirty cards is not worth scanning whole for the sake of exactness.
    bool is_large_instance = (block.flags & GC_BLOCK_CLASSES) && block.granules == 0;
    if (!(block.flags & GC_BLOCK_DESCRIBED) || is_large_instance) {
        const char *first = start > from ? start : from;
        gc_marker_push(marker, first, (word)((end < to ? end : to) - first));
        return;
    }
    size_t bytes = gc_block_object_bytes(block);
    for (char *object = start; object < end && object < to; object += bytes)
        if (object + bytes > from)
            gc_marker_push(marker, object, kind_descriptor(block, bytes));
}

mse *gc_hook_mark_and_push(ptr_t candidate, mse *top, mse *limit) {
    // The stack is BDWGC's own or a marker's, and its limit tells which.
    struct gc_marker *marker =
        limit == GC_mark_stack_limit
            ? gc_main_marker
            : (struct gc_marker *)((char *)(limit - GC_MARKER_STACK_ENTRIES) -
                                   offsetof(struct gc_marker, stack));
    // BDWGC pushes registers, and the innermost frames of the collecting thread, word by word.
    if (gc_barrier_is_active() && limit == GC_mark_stack_limit)
        gc_cards_dirty_object(candidate);
    size_t offset = 0;
    const size_t *end = gather(current_view(), &offset, (const char *)&candidate, sizeof candidate);
    mse found;
    if (mark_shared(marker, &offset, end, &found) == &found)
        return top;
    // Mark procedures push entries of their own as well, and must find room for them.
    if (limit - top < GC_MARKER_SLICE_DEPTH / 2)
        gc_pool_add(&found, 1);
    else
        *++top = found;
    return top;
}
