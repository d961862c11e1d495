// What is stored of one actor or message. A journal entry is a series of these.
#pragma once

#include "bytes.h"

// The values are part of the stored format.
enum db_kind {
    DB_ACTOR = 0,     // `number` is its worker, or -1.
    DB_QUEUED = 1,    // A message in a mailbox.
    DB_TIMER = 2,     // `number` is when it is due, in nanoseconds on the wall clock.
    DB_STARTED = 3,   // A message that awaits. Its next step is part of its actor.
    DB_RESULT = 4,    // A message that has ended.
    DB_EXCEPTION = 5, // One that has failed.
    DB_LOWEST_ID = 6, // Keeps the ids of records that are gone from being used again.
};

struct db_record {
    int64_t id;
    enum db_kind kind;
    int64_t number;
    struct db_view references; // The ids that `values` mentions, as numbers.
    struct db_view values;     // See codec.h.
};

static inline void db_put_record(struct db_buffer *buffer, struct db_record record) {
    db_put_number(buffer, record.id);
    db_put_number(buffer, record.kind);
    db_put_number(buffer, record.number);
    db_put_string(buffer, record.references);
    db_put_string(buffer, record.values);
}

static inline struct db_record db_take_record(struct db_view *input) {
    struct db_record record;
    record.id = db_take_number(input);
    int64_t kind = db_take_number(input);
    if (kind < DB_ACTOR || kind > DB_LOWEST_ID)
        db_fail_damaged();
    record.kind = (enum db_kind)kind;
    record.number = db_take_number(input);
    record.references = db_take_string(input);
    record.values = db_take_string(input);
    return record;
}
