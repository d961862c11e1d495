// Three database servers in memory that outlives the processes which use it. They record requests.
#pragma once

#include "base/rts/database/cells.h"

#define FAKE_SERVERS 3
#define FAKE_CELLS 1024
#define KILLED 9 // The status of a process whose `writes_left` ran out.

struct fake_cell {
    struct db_address address;
    unsigned servers; // A bit for each that has it; 0 for a free slot.
    size_t size;
    uint8_t contents[DB_CELL_BYTES];
};

extern struct fake_cluster {
    struct fake_cell cells[FAKE_CELLS];
    int cell_count;
    unsigned down;   // A bit for each server.
    int writes_left; // To single servers, before the process is killed; negative for no end.
    bool has_no_quorum;
    bool wants_repair;
    char requests[256];   // `w` for a write, `r` for a read and `d` for a deletion, while there is
                          // room.
    int64_t acknowledged; // For the tests.
} *fake;

// Empties the servers.
void fake_cells_reset(void);

// How many rows the table has.
int fake_rows(enum db_table_key table);
