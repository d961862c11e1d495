// The cell that says whose state the database holds, and where to look for it.
#include "label.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cells.h"
#include "rts/logging.h"

// Of all that is stored. It comes first in every label, so that any release can tell. A release
// that raises it has to go on reading the earlier ones.
#define FORMAT_VERSION 2

// Format 2 adds the Acton version to the label, and format 1 implies this one. State of this
// version is still written in format 1, so that releases that predate format 2 can resume it.
#define FORMAT_1_ACTON_VERSION "0.29.1"

#define LONGEST_NAME 512

static const struct db_address label_address = {DB_ACTORS_TABLE, 0, 0};

// Stock Acton saves its Env actor before anything else.
static const struct db_address stock_env_address = {DB_ACTORS_TABLE, -11, DB_WHOLE_ROW};

struct label {
    struct db_program program;
    int32_t generation;
};

static struct db_view get_name_view(const char *name) {
    return (struct db_view){(const uint8_t *)name, strnlen(name, LONGEST_NAME)};
}

static bool is_same_name(struct db_view stored, const char *name) {
    struct db_view expected = get_name_view(name);
    return stored.size == expected.size && memcmp(stored.data, expected.data, stored.size) == 0;
}

static void refuse_stock_state(int32_t cell, struct db_view contents, void *unused) {
    (void)cell, (void)contents, (void)unused;
    rts_fatal("Go on with a build by stock Acton, or start afresh on an empty cluster.",
              "The database holds state written by stock Acton, which this runtime cannot resume. "
              "It was left as it is.");
}

static void check_label(int32_t cell, struct db_view contents, void *context) {
    (void)cell;
    struct label *label = context;
    int64_t version = db_take_number(&contents);
    if (version < 1 || version > FORMAT_VERSION)
        rts_fatal("Build the program with a later release of acton-rts.",
                  "The state in the database has format %" PRId64 ", and this runtime reads only "
                  "up to %d. It was left as it is.",
                  version, FORMAT_VERSION);
    struct db_view acton_version =
        version == 1 ? get_name_view(FORMAT_1_ACTON_VERSION) : db_take_string(&contents);
    if (!is_same_name(acton_version, label->program.acton_version))
        rts_fatal("Resume with a build by the Acton version that wrote the state, or start on an "
                  "empty cluster.",
                  "The state in the database was written under Acton %.*s, and this program was "
                  "built with Acton %s. It was left as it is.",
                  (int)acton_version.size, acton_version.data, label->program.acton_version);
    struct db_view owner = db_take_string(&contents);
    if (!is_same_name(owner, label->program.root_class))
        rts_fatal("Each program needs a cluster of its own.",
                  "The database holds the state of another program, whose root actor is %.*s. It "
                  "was left as it is.",
                  (int)owner.size, owner.data);
    int32_t generation = (int32_t)db_take_number(&contents);
    if (generation > label->generation)
        label->generation = generation;
}

bool db_label_read(struct db_program program, int32_t *generation) {
    struct label label = {program, 0};
    bool read = db_cells_get(stock_env_address, refuse_stock_state, NULL) &&
                db_cells_get(label_address, check_label, &label);
    *generation = label.generation;
    return read;
}

bool db_label_write(struct db_program program, int32_t generation) {
    struct db_buffer contents = {0};
    bool is_format_1 = strcmp(program.acton_version, FORMAT_1_ACTON_VERSION) == 0;
    db_put_number(&contents, is_format_1 ? 1 : FORMAT_VERSION);
    if (!is_format_1)
        db_put_string(&contents, get_name_view(program.acton_version));
    db_put_string(&contents, get_name_view(program.root_class));
    db_put_number(&contents, generation);
    bool written = db_cells_put(label_address, db_view_of(&contents));
    free(contents.data);
    return written;
}
