// Turns Acton values into a record's bytes and back, by way of the builtins' serializers. Actors
// and messages within them are stored as references.
#pragma once

#include "record.h"
#include "rts/rts.h"

// Once all classes are registered.
void db_codec_init(void);

// Appends `record` with these values. For DB_ACTOR the first is the actor, whose state follows the
// last, so that what they share is shared again when they are read.
void db_encode(struct db_buffer *output, struct db_record record, void *const values[], int count);

// The reverse. `resolve` gives the object with an id; it is told the class the first time.
typedef void *db_resolver(int64_t id, $SerializableG_class class);
void db_decode(struct db_record record, void *values[], int count, db_resolver *resolve);
