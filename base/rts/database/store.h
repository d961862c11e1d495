// Makes records durable. Commits that wait at the same time share one journal entry.
#pragma once

#include "acton_rts.h"
#include "label.h"
#include "record.h"

// Takes over the state of `program` and loads it into the image, which is the caller's until it
// calls db_store_start(). Both return false only if the program is stopping.
bool db_store_open(struct db_program program);
bool db_store_start(void);

// Returns once a majority of the servers have the records, among which is one for each of `actors`.
// False if the program is stopping and that is not certain; all later commits then fail too. Any
// worker.
bool db_store_commit(struct db_view records, struct rts_actor *const actors[], size_t actor_count);

// As db_image_visit(), for any thread. Visits nothing before the store has started.
void db_store_visit(void (*visit)(struct db_record record, void *context), void *context);
