// The database as tables of rows of small cells, on every server. For one thread at a time.
//
// The functions wait for a majority for as long as it takes, and return false only if the program
// is stopping. What was being written may then be on any number of servers.
#pragma once

#include "bytes.h"

// With its envelope a cell fits one TCP segment: actondb and its client abort on half a packet.
#define DB_CELL_BYTES 1024

#define DB_WHOLE_ROW (-1)

// actondb's two tables, under the names that stock Acton gives them.
enum db_table_key { DB_ACTORS_TABLE, DB_MESSAGES_TABLE };

// actondb compares only the low 32 bits of keys.
struct db_address {
    enum db_table_key table;
    int32_t row;
    int32_t cell;
};

// `contents` is not empty.
bool db_cells_put(struct db_address address, struct db_view contents);

// Visits the cell, or those of the whole row, once for each server that answers with it.
typedef void db_cell_visitor(int32_t cell, struct db_view contents, void *context);
bool db_cells_get(struct db_address address, db_cell_visitor *visit, void *context);

// Frees the row on the servers that can be reached.
void db_cells_drop_row(enum db_table_key table, int32_t row);

// Whether a server may have come back since the last call. Servers copy nothing to each other, so
// all that matters has to be written again.
bool db_cells_take_repair(void);
