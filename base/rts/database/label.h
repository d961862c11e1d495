// The cell that says whose state the database holds, and where to look for it.
#pragma once

#include "bytes.h"

// A program resumes only state with its own `root_class` and `acton_version`.
struct db_program {
    const char *root_class;
    const char *acton_version;
};

// Gives a generation that was complete, or 0 if there is no label. Ends the program, with nothing
// written, if the state is not for `program` on this runtime. False if the program is stopping.
bool db_label_read(struct db_program program, int32_t *generation);

bool db_label_write(struct db_program program, int32_t generation);
