// This node's membership of the cluster, and its connections, which Acton's client library holds.
#pragma once

#include <stdbool.h>

#include "../backend/client_api.h"

// Set once the flags have been read and the client exists. Its `gossip_lock` guards its lists.
extern remote_db_t *_Atomic db_client;

// From the flags; written before `db_client`.
extern struct db_settings {
    int replication;
    const char *host;
    int node_id, rack_id, dc_id;
} db_settings;

// Counters of the client's requests, by operation.
extern struct dbc_stat dbc_stats;

static inline int db_cluster_quorum(void) {
    return db_settings.replication / 2 + 1;
}

// A number that changes whenever a connection to a server is made.
uint64_t db_cluster_connections(void);

// Says once on stderr that the program waits, if it has since `since_ns` and that is long.
void db_cluster_complain(uint64_t since_ns, int answering, bool *complained);
