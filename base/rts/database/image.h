// The newest record of each actor and message: what a replay of the journal yields, and what a
// checkpoint is made from without stopping any actor. For one thread at a time.
#pragma once

#include "record.h"

void db_image_apply(struct db_view records);

// Keeps the record `id` for as long as `actor` is in the heap, where an open socket may be all that
// refers to it. For a thread that the collector knows.
void db_image_hold(int64_t id, void *actor);

// Drops the records that no held actor and no waiting message leads to, and appends the rest.
void db_image_checkpoint(struct db_buffer *records);

// In the order in which they were last written.
void db_image_visit(void (*visit)(struct db_record record, void *context), void *context);

// Of all that were ever mentioned, or 0.
int64_t db_image_lowest_id(void);
