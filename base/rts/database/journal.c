// The journal is a series of generations. Each is a row with one writer: a checkpoint, then further
// entries, cut into cells that are written once and in order. The newest generation whose
// checkpoint is complete holds the state.
//
// actondb's transactions are of no use here: a client that dies between their two phases leaves
// its rows locked for good.
//
// A writer first claims the generation, and on its way leaves a mark in the claim of each that it
// passes. An entry counts only if the next generation was still unclaimed after it was written. A
// node that takes over claims before it reads, so it finds every entry that counted.
#include "journal.h"

#include <stdlib.h>
#include <uv.h>

#include "cells.h"
#include "rts/logging.h"

// Keeps both a restart and the servers' searches short.
#define CELLS_BETWEEN_CHECKPOINTS 512

#define PASSING_MARK 0

// A cell's first byte.
enum { MORE_FOLLOWS, ENDS_ENTRY };

static struct {
    struct db_program program;
    int32_t mark; // This run's cell in a claim.
    int32_t generation;
    int32_t oldest_generation; // That may still take up room.
    int32_t cells;
    int32_t checkpoint_cells;
} journal;

static void note_rival(int32_t cell, struct db_view contents, void *found) {
    (void)contents;
    *(bool *)found |= cell != journal.mark;
}

static bool find_rival(int32_t generation, bool *found) {
    *found = false;
    return db_cells_get((struct db_address){DB_ACTORS_TABLE, generation, DB_WHOLE_ROW}, note_rival,
                        found);
}

// Of two nodes that each write and then read, at least one sees the other.
static bool claim(int32_t generation, bool *lost) {
    if (!find_rival(generation, lost))
        return false;
    struct db_address mark = {DB_ACTORS_TABLE, generation, *lost ? PASSING_MARK : journal.mark};
    return db_cells_put(mark, (struct db_view){(const uint8_t *)"", 1}) &&
           (*lost || find_rival(generation, lost));
}

static _Noreturn void fail_taken_over(void) {
    rts_fatal("A program runs on one node at a time: the one that started last.",
              "Another node has taken over this program's state in the database.");
}

bool db_journal_confirm(void) {
    bool taken_over;
    if (!find_rival(journal.generation + 1, &taken_over))
        return false;
    if (taken_over)
        fail_taken_over();
    return true;
}

static void copy_cell(int32_t cell, struct db_view contents, void *context) {
    (void)cell;
    struct db_buffer *copy = context;
    if (!copy->size)
        db_put_raw(copy, contents);
}

// Sets `complete` if it has a checkpoint. An entry that was cut short is left out.
static bool replay_generation(int32_t generation, void (*replay)(struct db_view entry),
                              bool *complete) {
    struct db_buffer entry = {0}, cell = {0};
    struct db_address address = {DB_MESSAGES_TABLE, generation, 0};
    bool read;
    for (; (read = db_cells_get(address, copy_cell, &cell)) && cell.size; address.cell++) {
        db_put_raw(&entry, (struct db_view){cell.data + 1, cell.size - 1});
        if (cell.data[0] == ENDS_ENTRY) {
            replay(db_view_of(&entry));
            entry.size = 0;
            *complete = true;
        }
        cell.size = 0;
    }
    free(entry.data);
    free(cell.data);
    return read;
}

static int32_t random_mark(void) {
    uint32_t bits;
    if (uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL))
        rts_fatal(NULL, "The system has no random numbers for the database.");
    return (int32_t)(bits % INT32_MAX) + 1;
}

bool db_journal_open(struct db_program program, void (*replay)(struct db_view entry)) {
    int32_t labelled;
    if (!db_label_read(program, &labelled) || (!labelled && !db_label_write(program, 0)))
        return false;
    journal = (typeof(journal)){.program = program, .mark = random_mark(), .generation = labelled};
    // The last writer may have died between its label and its tidying.
    journal.oldest_generation = labelled > 1 ? labelled - 1 : 1;
    for (bool lost = true; lost;)
        if (!claim(++journal.generation, &lost))
            return false;

    bool complete = false;
    for (int32_t older = journal.generation - 1; !complete && older > 0 && older >= labelled;
         older--)
        if (!replay_generation(older, replay, &complete))
            return false;
    if (!db_journal_confirm())
        return false;
    if (labelled && !complete)
        rts_fatal("Start the servers that are down, if any of them still has its data.",
                  "The database servers that answer have lost part of this program's state.");
    return true;
}

bool db_journal_append(struct db_view entry) {
    struct db_buffer cell = {0};
    bool written;
    do {
        struct db_view piece = {entry.data,
                                entry.size < DB_CELL_BYTES ? entry.size : DB_CELL_BYTES - 1};
        entry = (struct db_view){entry.data + piece.size, entry.size - piece.size};
        cell.size = 0;
        db_put_raw(&cell, (struct db_view){&(uint8_t){entry.size ? MORE_FOLLOWS : ENDS_ENTRY}, 1});
        db_put_raw(&cell, piece);
        struct db_address address = {DB_MESSAGES_TABLE, journal.generation, journal.cells++};
        written = db_cells_put(address, db_view_of(&cell));
    } while (written && entry.size);
    free(cell.data);
    return written && db_journal_confirm();
}

bool db_journal_checkpoint(struct db_view entry) {
    // The first goes into the generation that was claimed on opening.
    bool lost = false;
    if (journal.cells && !claim(++journal.generation, &lost))
        return false;
    if (lost)
        fail_taken_over();
    journal.cells = 0;
    if (!db_journal_append(entry) || !db_label_write(journal.program, journal.generation))
        return false;
    journal.checkpoint_cells = journal.cells;
    for (; journal.oldest_generation < journal.generation; journal.oldest_generation++)
        db_cells_drop_row(DB_MESSAGES_TABLE, journal.oldest_generation);
    return true;
}

bool db_journal_is_long(void) {
    return journal.cells > CELLS_BETWEEN_CHECKPOINTS + 3 * (int64_t)journal.checkpoint_cells;
}
