// Derives an object's kind, and its class's descriptor, from the field list of its struct.
//
// A field list is a macro FIELDS(F, X) that expands to F(struct, member, X) for each member after
// `$class`. The compiler emits one for each class, and Acton's builtins have their own.
#pragma once

#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <stddef.h>

#include "gc/alloc.h"

#define ACTON_GC_CLASS_KIND GC_CLASS_KIND

// How many words a bitmap descriptor covers.
#define ACTON_GC_BITMAP_WORDS (64 - GC_DS_TAG_BITS)

#define GC_SIZEOF_IN_PTRS(type) (sizeof(type) / sizeof(void *))

// ---- Private: properties of one member ----

#define ACTON_SIZE_(S, member) sizeof(((S *)0)->member)
#define ACTON_START_(S, member) (offsetof(S, member) / sizeof(void *))
#define ACTON_END_(S, member)                                                                      \
    ((offsetof(S, member) + ACTON_SIZE_(S, member) - 1) / sizeof(void *) + 1)

// The compiler classifies an array as a pointer (5), so only the size tells them apart.
#define ACTON_IS_(class, S, member) (__builtin_classify_type(((S *)0)->member) == (class))
#define ACTON_IS_POINTER_(S, member)                                                               \
    (ACTON_IS_(5, S, member) && ACTON_SIZE_(S, member) == sizeof(void *))
#define ACTON_IS_AGGREGATE_(S, member)                                                             \
    (ACTON_IS_(12, S, member) || ACTON_IS_(13, S, member) ||                                       \
     (ACTON_IS_(5, S, member) && !ACTON_IS_POINTER_(S, member)))

// A bit for each word below `end`, among the 64 that start at word 64 * chunk.
#define ACTON_WORDS_BELOW_(end, chunk)                                                             \
    ((end) / 64 > (chunk) ? ~0ULL : (end) / 64 == (chunk) ? (1ULL << (end) % 64) - 1 : 0)

// ---- Private: the operators that a field list applies ----

// NOLINTBEGIN(bugprone-macro-parentheses): each is one term of a sum.
#define ACTON_COUNT_POINTER_(S, member, from)                                                      \
    +(ACTON_IS_POINTER_(S, member) && ACTON_START_(S, member) >= (from))
#define ACTON_COUNT_AGGREGATE_(S, member, unused) +ACTON_IS_AGGREGATE_(S, member)
#define ACTON_COUNT_OVERLAP_(S, member, offset)                                                    \
    +(offsetof(S, member) + ACTON_SIZE_(S, member) > (offset))
#define ACTON_ADD_WORDS_(S, member, chunk)                                                         \
    | (ACTON_WORDS_BELOW_(ACTON_END_(S, member), chunk) ^                                          \
       ACTON_WORDS_BELOW_(ACTON_START_(S, member), chunk))
#define ACTON_ADD_BIT_(S, member, unused)                                                          \
    | (GC_word)ACTON_IS_POINTER_(S, member) << (63 - ACTON_START_(S, member) % 64)
#define ACTON_SET_BIT_(S, member, bitmap)                                                          \
    (bitmap)[ACTON_START_(S, member) / 64] |= (GC_word)ACTON_IS_POINTER_(S, member)                \
                                              << ACTON_START_(S, member) % 64;
// NOLINTEND(bugprone-macro-parentheses)

// ---- Checks of a field list, since a pointer that it omits would not be scanned ----

// For a struct of at most 64 * chunk_count words. ACTON_GC_CHECK_WORDS() checks each later chunk.
#define ACTON_GC_CHECK_FIELDS(type, FIELDS, chunk_count)                                           \
    _Static_assert(GC_SIZEOF_IN_PTRS(type) <= 64 * (size_t)(chunk_count),                          \
                   #type " has words beyond the checked chunks");                                  \
    _Static_assert(0 FIELDS(ACTON_COUNT_AGGREGATE_, 0) == 0,                                       \
                   "the field list of " #type " names an array, a struct or a union");             \
    ACTON_GC_CHECK_WORDS(type, FIELDS, 0)

#define ACTON_GC_CHECK_WORDS(type, FIELDS, chunk)                                                  \
    _Static_assert((ACTON_WORDS_BELOW_(1, chunk) FIELDS(ACTON_ADD_WORDS_, chunk)) ==               \
                       ACTON_WORDS_BELOW_(GC_SIZEOF_IN_PTRS(type), chunk),                         \
                   "the field list of " #type " omits a member")

#define ACTON_GC_CHECK_PARENT(type, PARENT_FIELDS, first_member)                                   \
    _Static_assert(0 PARENT_FIELDS(ACTON_COUNT_OVERLAP_, offsetof(type, first_member)) == 0,       \
                   "the members of " #type " overlap those of its parent")

// ---- Kinds and descriptors ----

// An object is scanned not at all, whole, or by its class, if none, all or some of its words after
// the first are pointers.
#define ACTON_GC_KIND(type, FIELDS)                                                                \
    (0 FIELDS(ACTON_COUNT_POINTER_, 0) == 0                         ? GC_I_PTRFREE                 \
     : 1 FIELDS(ACTON_COUNT_POINTER_, 0) == GC_SIZEOF_IN_PTRS(type) ? GC_I_NORMAL                  \
                                                                    : ACTON_GC_CLASS_KIND)

// Gives the class table `methods` its descriptor, unless it has one.
#define ACTON_GC_DESCRIBE(methods, type, FIELDS)                                                   \
    do {                                                                                           \
        enum { is_near_ = 0 FIELDS(ACTON_COUNT_POINTER_, ACTON_GC_BITMAP_WORDS) == 0 };            \
        static const GC_word near_descriptor_ = GC_DS_BITMAP FIELDS(ACTON_ADD_BIT_, 0);            \
        if ((methods)->$GCdescr != 0)                                                              \
            break;                                                                                 \
        if (is_near_) {                                                                            \
            (methods)->$GCdescr = near_descriptor_;                                                \
        } else {                                                                                   \
            GC_word bitmap_[GC_BITMAP_SIZE(type)] = {0};                                           \
            FIELDS(ACTON_SET_BIT_, bitmap_)                                                        \
            (methods)->$GCdescr = acton_gc_descriptor(bitmap_, GC_SIZEOF_IN_PTRS(type));           \
        }                                                                                          \
    } while (0)

// As GC_make_descriptor(), but never 0.
GC_descr acton_gc_descriptor(const GC_word *bitmap, size_t word_count);

// ---- Hash tables ----

// The layout of a table's entries, as in `struct gc_array`. Zig code shares this struct.
struct acton_gc_entries {
    size_t stride; // Words in an entry.
    size_t per;    // Entries that `bm` covers.
    GC_word bm;
};
extern const struct acton_gc_entries acton_gc_hash_key_value;

// The bitmap descriptor of a table whose entries start at `first_word`, or 0 if it is too long.
GC_word acton_gc_entries_descriptor(size_t first_word, size_t entry_count,
                                    const struct acton_gc_entries *layout);

// The descriptor of a longer table. `scan` must do nothing but call acton_gc_scan_entries() once,
// and pass its own `top` and `limit` on.
GC_word acton_gc_scan_descriptor(GC_mark_proc scan);
struct GC_ms_entry *acton_gc_scan_entries(void *table, GC_word descriptor, void *entries,
                                          GC_word environment, size_t entry_count,
                                          const struct acton_gc_entries *layout,
                                          struct GC_ms_entry *top, struct GC_ms_entry *limit);
