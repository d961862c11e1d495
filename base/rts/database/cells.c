// Reads and writes cells with the client library, which sends each query to all servers and waits
// for a majority. Its remote_*() calls go the same way, but free nothing, and keep only the first
// reply, which may be that of a server restarted empty.
#include "cells.h"

#include "cluster.h"
#include "gc/clock.h"
#include "rts/runtime.h"

#define OPEN_CALLS 256 // How far a server may lag behind the majority.

// The client defines them, but its header does not say so.
int send_packet_wait_replies_sync(void *packet, unsigned size, int64_t nonce,
                                  msg_callback **replies, remote_db_t *client);
void stat_start(struct dbc_ops_stat *counters, struct timespec *start);
void stat_stop(struct dbc_ops_stat *counters, struct timespec *start, int status);

struct request {
    int type; // RPC_TYPE_WRITE, _DELETE or _READ.
    struct db_address address;
    struct db_view contents;
    db_cell_visitor *visit;
    void *context;
};

// A cell has its key twice: actondb frees a cell that is read by its whole path.
static void *pack(const struct request *request, int64_t nonce, unsigned *size) {
    struct db_address at = request->address;
    int64_t keys[] = {at.row, at.cell, at.cell};
    bool whole_row = at.cell == DB_WHOLE_ROW;
    void *packet = NULL;
    if (request->type == RPC_TYPE_READ) {
        cell_address path = {.table_key = at.table, .keys = keys, .no_keys = whole_row ? 1 : 2};
        read_query query = {.cell_address = &path, .nonce = nonce};
        serialize_read_query(&query, &packet, size, NULL);
    } else {
        cell written = {.table_key = at.table,
                        .keys = keys,
                        .no_keys = whole_row ? 1 : 3,
                        .last_blob = (void *)request->contents.data,
                        .last_blob_size = request->contents.size};
        write_query query = {.cell = &written, .msg_type = request->type, .nonce = nonce};
        serialize_write_query(&query, &packet, size, true, NULL);
    }
    return packet;
}

// The client's thread may add more behind them.
static int count_replies(msg_callback *call) {
    pthread_mutex_lock(call->reply_lock);
    int replies = call->no_replies;
    pthread_mutex_unlock(call->reply_lock);
    return replies;
}

// Whether the server did as it was asked.
static bool take_reply(int type, const void *reply, const struct request *request) {
    if (type == RPC_TYPE_ACK)
        return request->type != RPC_TYPE_READ && ((const ack_message *)reply)->status == 0;
    const range_read_response_message *found = reply;
    for (int i = 0; request->visit && i < found->no_cells; i++) {
        const cell *each = &found->cells[i];
        request->visit((int32_t)each->keys[each->no_keys - 1],
                       (struct db_view){each->last_blob, each->last_blob_size}, request->context);
    }
    return request->type == RPC_TYPE_READ;
}

// The client leaks a reply that comes after its call has ended, so calls stay open for a while.
static void end_later(msg_callback *call) {
    static msg_callback *open_calls[OPEN_CALLS];
    static unsigned count;
    msg_callback *oldest = open_calls[count % OPEN_CALLS];
    open_calls[count++ % OPEN_CALLS] = call;
    if (!oldest)
        return;
    for (int i = 0, replies = count_replies(oldest); i < replies; i++) {
        if (oldest->reply_types[i] == RPC_TYPE_ACK)
            free_ack_message(oldest->replies[i]);
        else
            free_range_read_response_message(oldest->replies[i]);
    }
    delete_msg_callback(oldest->nonce, db_client);
}

// Returns how many servers did as they were asked, before the client's time ran out.
static int ask(const struct request *request, struct dbc_ops_stat *counters) {
    struct timespec start;
    stat_start(counters, &start);
    int64_t nonce;
    while (!(nonce = get_nonce(db_client))) // The client takes 0 for gossip.
        continue;
    unsigned size;
    void *packet = pack(request, nonce, &size);
    msg_callback *call;
    send_packet_wait_replies_sync(packet, size, nonce, &call, db_client);
    free(packet);

    int answers = 0;
    for (int i = 0, replies = count_replies(call); i < replies; i++)
        answers += take_reply(call->reply_types[i], call->replies[i], request);
    end_later(call);
    stat_stop(counters, &start, answers >= db_cluster_quorum() ? 0 : NO_QUORUM_ERR);
    return answers;
}

// A read or a write may be repeated without harm.
static bool insist(const struct request *request, struct dbc_ops_stat *counters) {
    uint64_t start_ns = gc_now_ns();
    bool complained = false;
    for (int answers; (answers = ask(request, counters)) < db_cluster_quorum();) {
        if (rts_is_stopping())
            return false;
        db_cluster_complain(start_ns, answers, &complained);
    }
    return true;
}

bool db_cells_put(struct db_address address, struct db_view contents) {
    struct request request = {.type = RPC_TYPE_WRITE, .address = address, .contents = contents};
    return insist(&request, dbc_stats.remote_insert_in_txn);
}

bool db_cells_get(struct db_address address, db_cell_visitor *visit, void *context) {
    struct request request = {
        .type = RPC_TYPE_READ, .address = address, .visit = visit, .context = context};
    return insist(&request, address.cell == DB_WHOLE_ROW
                                ? dbc_stats.remote_search_in_txn
                                : dbc_stats.remote_search_clustering_in_txn);
}

// actondb aborts when told to delete a row that it lacks, so each is given a cell of it first.
void db_cells_drop_row(enum db_table_key table, int32_t row) {
    struct request fill = {.type = RPC_TYPE_WRITE,
                           .address = {table, row, INT32_MAX},
                           .contents = {(const uint8_t *)"", 1}};
    struct request drop = {.type = RPC_TYPE_DELETE, .address = {table, row, DB_WHOLE_ROW}};
    uint64_t connections;
    do { // A server that connects meanwhile may have missed the cell.
        connections = db_cluster_connections();
        if (!insist(&fill, dbc_stats.remote_insert_in_txn))
            return;
    } while (db_cluster_connections() != connections);
    ask(&drop, dbc_stats.remote_delete_row_in_txn);
}

bool db_cells_take_repair(void) {
    static uint64_t known;
    uint64_t before = known;
    known = db_cluster_connections();
    return known != before;
}
