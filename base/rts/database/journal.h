// A sequence of entries in the database, each of which is there whole or not at all. For one
// thread at a time. The functions return false only if the program is stopping, and end it if
// another node has taken the journal over.
#pragma once

#include "bytes.h"
#include "label.h"

// Takes the journal over and replays it. A checkpoint has to follow before any other entry.
bool db_journal_open(struct db_program program, void (*replay)(struct db_view entry));

bool db_journal_append(struct db_view entry);

// Starts the journal anew, with an entry that stands for all earlier ones.
bool db_journal_checkpoint(struct db_view entry);

// Whether the entries since the checkpoint have come to outweigh a new one.
bool db_journal_is_long(void);

// Only looks whether the journal is still ours.
bool db_journal_confirm(void);
