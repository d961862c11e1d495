// Three database servers in memory that outlives the processes which use it.
#include "test/database/fake_cells.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/check.h"

struct fake_cluster *fake;

#define FOR_EACH_CELL(cell)                                                                        \
    for (struct fake_cell *cell = fake->cells; cell < fake->cells + fake->cell_count; cell++)

void fake_cells_reset(void) {
    if (fake)
        munmap(fake, sizeof *fake);
    fake = mmap(NULL, sizeof *fake, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(fake != MAP_FAILED);
    fake->writes_left = -1;
}

static bool record(char request) {
    size_t length = strlen(fake->requests);
    if (length + 1 < sizeof fake->requests)
        memcpy(fake->requests + length, (char[]){request, '\0'}, 2);
    return !fake->has_no_quorum;
}

static bool covers(struct db_address address, const struct fake_cell *cell) {
    return cell->servers && cell->address.table == address.table &&
           cell->address.row == address.row &&
           (address.cell == DB_WHOLE_ROW || cell->address.cell == address.cell);
}

static void erase(struct db_address address, unsigned server) {
    if (fake->writes_left-- == 0)
        _exit(KILLED);
    FOR_EACH_CELL(cell)
    if (covers(address, cell))
        cell->servers &= ~server;
}

static struct fake_cell *new_cell(struct db_address address, struct db_view contents) {
    struct fake_cell *cell = fake->cells;
    while (cell < fake->cells + fake->cell_count && cell->servers)
        cell++;
    if (cell == fake->cells + fake->cell_count)
        CHECK_LT(++fake->cell_count, FAKE_CELLS);
    CHECK(contents.size > 0 && contents.size <= DB_CELL_BYTES);
    *cell = (struct fake_cell){.address = address, .size = contents.size};
    memcpy(cell->contents, contents.data, contents.size);
    return cell;
}

bool db_cells_put(struct db_address address, struct db_view contents) {
    if (!record('w'))
        return false;
    struct fake_cell *cell = new_cell(address, contents);
    for (unsigned server = 1; server < 1 << FAKE_SERVERS; server <<= 1) {
        if (!(fake->down & server)) {
            erase(address, server);
            cell->servers |= server;
        }
    }
    return true;
}

bool db_cells_get(struct db_address address, db_cell_visitor *visit, void *context) {
    if (!record('r'))
        return false;
    FOR_EACH_CELL(cell)
    for (unsigned servers = cell->servers & ~fake->down; servers && covers(address, cell);
         servers &= servers - 1)
        visit(cell->address.cell, (struct db_view){cell->contents, cell->size}, context);
    return true;
}

void db_cells_drop_row(enum db_table_key table, int32_t row) {
    record('d');
    for (unsigned server = 1; server < 1 << FAKE_SERVERS; server <<= 1)
        if (!(fake->down & server))
            erase((struct db_address){table, row, DB_WHOLE_ROW}, server);
}

bool db_cells_take_repair(void) {
    bool wanted = fake->wants_repair;
    fake->wants_repair = false;
    return wanted;
}

int fake_rows(enum db_table_key table) {
    int rows = 0;
    FOR_EACH_CELL(cell)
    rows += cell->servers && cell->address.table == table && cell->address.cell == 0;
    return rows;
}
