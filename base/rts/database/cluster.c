// Joins the cluster and stays connected. The connections are made here and handed to the client,
// which would itself wait five seconds for each server that is down.
#include "cluster.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <uv.h>

#include "bytes.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "join.h"
#include "rts/database_flags.h"
#include "rts/logging.h"
#include "rts/runtime.h"
#include "rts/thread.h"
#include "thread.h"

#define CONNECT_SECONDS 2
#define REQUEST_SECONDS 1 // Then it is made again, unless the program is stopping.
#define FIRST_RETRY_MS 20
#define RETRY_MS 250
#define PATIENCE_NS (3 * GC_SECOND)
#define LONGEST_HOST 255

// The client defines it, but its header does not say so.
void comm_wake_up(remote_db_t *db);

remote_db_t *_Atomic db_client;
struct db_settings db_settings;

// Under the client's `gossip_lock`: those that the flags name, then those that gossip adds.
static struct sockaddr_in addresses[RTS_FLAG_MOST_VALUES];
static int address_count;

static _Atomic uint64_t reconnections; // Raised by the thread that connects.

static int number_flag(const char *name, const char *value, int fallback, int lowest, int highest) {
    return value ? (int)rts_flag_number(name, value, lowest, highest) : fallback;
}

// The client crashes on a name that it cannot resolve.
static const char *checked_host(const char *flag, const char *host) {
    if (!*host || strlen(host) > LONGEST_HOST || !gethostbyname(host))
        rts_fatal(NULL, "--%s names \"%s\", which has no IPv4 address.", flag, host);
    return host;
}

static struct db_settings read_settings(const struct rts_database_given *given) {
    return (struct db_settings){
        number_flag("rts-ddb-replication", given->replication, 3, 1, RTS_FLAG_MOST_VALUES),
        checked_host("rts-host", given->host ? given->host : "localhost"),
        (uint16_t)number_flag("rts-node-id", given->node_id, -1, -1, UINT16_MAX),
        number_flag("rts-rack-id", given->rack_id, -1, -1, INT32_MAX),
        number_flag("rts-dc-id", given->dc_id, -1, -1, INT32_MAX),
    };
}

static bool is_known(const remote_server *server) {
    for (int i = 0; i < address_count; i++)
        if (!sockaddr_cmp(&addresses[i], (void *)&server->serveraddr))
            return true;
    return false;
}

static void add_server(remote_db_t *client, const char *text, int default_port) {
    char *host = db_must_have(strdup(text));
    char *colon = strchr(host, ':');
    if (colon)
        *colon = '\0';
    int port =
        number_flag("rts-ddb-host's port", colon ? colon + 1 : NULL, default_port, 1, UINT16_MAX);
    checked_host("rts-ddb-host", host);
    struct sockaddr_in none = {0};
    remote_server *server = get_remote_server(host, port, none, none, DUMMY_FD, false, false);
    free(host);
    if (is_known(server))
        rts_fatal(NULL, "--rts-ddb-host names %s twice.", server->id);
    if (address_count == db_settings.replication)
        rts_fatal("Give the number of servers with --rts-ddb-replication.",
                  "There are more database servers than the replication factor of %d.",
                  db_settings.replication);
    server->sockfd = NULL_FD;
    addresses[address_count++] = server->serveraddr;
    skiplist_insert(client->servers, &server->serveraddr, server, &(unsigned){0});
    rts_log(RTS_LOG_INFO, "Using the database server %s", server->id);
}

// The client's present entry for each server. Returns their number.
static int list_servers(remote_server *servers[]) {
    remote_db_t *client = db_client;
    pthread_mutex_lock(client->gossip_lock);
    for (snode_t *entry = HEAD(client->servers); entry; entry = NEXT(entry)) {
        remote_server *server = entry->value;
        if (address_count < db_settings.replication && server->sockfd > 0 && !is_known(server))
            addresses[address_count++] = server->serveraddr;
    }
    int count = address_count;
    // The client replaces the entry of a server that comes back, and never frees the old one.
    for (int i = 0; i < count; i++)
        servers[i] = skiplist_search(client->servers, &addresses[i])->value;
    pthread_mutex_unlock(client->gossip_lock);
    return count;
}

uint64_t db_cluster_connections(void) {
    remote_server *servers[RTS_FLAG_MOST_VALUES];
    uint64_t sum = reconnections;
    for (int i = 0, count = list_servers(servers); i < count; i++)
        sum += (uintptr_t)servers[i];
    return sum;
}

static void reconnect(remote_server *server) {
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (descriptor < 0)
        return;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    struct timeval timeout = {.tv_sec = CONNECT_SECONDS};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
#ifdef TCP_USER_TIMEOUT // Or the client would wait for a frozen server once its buffers are full.
    setsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){CONNECT_SECONDS * 1000},
               sizeof(int));
#endif
    // The client waits with select().
    if (descriptor >= FD_SETSIZE ||
        connect(descriptor, (struct sockaddr *)&server->serveraddr, sizeof server->serveraddr)) {
        close(descriptor);
        return;
    }
    pthread_mutex_lock(db_client->gossip_lock);
    server->status = NODE_LIVE;
    reconnections++;
    server->sockfd = descriptor;
    pthread_mutex_unlock(db_client->gossip_lock);
    comm_wake_up(db_client);
}

// Returns how many are connected.
static int connect_all(void) {
    remote_server *servers[RTS_FLAG_MOST_VALUES];
    int connected = 0;
    for (int i = 0, count = list_servers(servers); i < count; i++) {
        if (servers[i]->sockfd <= 0)
            reconnect(servers[i]);
        connected += servers[i]->sockfd > 0;
    }
    return connected;
}

static void *stay_connected(void *unused) {
    rts_thread_set_name("DB connections");
    for (; !rts_is_stopping(); uv_sleep(RETRY_MS))
        connect_all();
    return unused;
}

void db_cluster_complain(uint64_t since_ns, int answering, bool *complained) {
    if (*complained || gc_now_ns() - since_ns < PATIENCE_NS)
        return;
    *complained = true;
    gc_warn("Waiting for the database: %d of %d servers answer, and %d are needed", answering,
            db_settings.replication, db_cluster_quorum());
}

static remote_db_t *new_client(void) {
    // Room for a reply from every server that gossip may add.
    remote_db_t *client =
        get_remote_db(2 * RTS_FLAG_MOST_VALUES, db_settings.rack_id, db_settings.dc_id,
                      (char *)db_settings.host, db_settings.node_id, 0, NULL, NULL, &(unsigned){0});
    client->quorum_size = db_cluster_quorum();
    client->rpc_timeout = REQUEST_SECONDS;
    if (client->wakeup_pipe[0] >= FD_SETSIZE - RTS_FLAG_MOST_VALUES)
        rts_fatal("Use fewer workers (--rts-wthreads).",
                  "Too many files are open for the database client, which can use the first %d.",
                  FD_SETSIZE);
    return client;
}

bool db_cluster_join(void) {
    const struct rts_database_given *given = &rts_database_given;
    db_settings = read_settings(given);
    int port = number_flag("rts-ddb-port", given->port, 32000, 1, UINT16_MAX);
    remote_db_t *client = new_client();
    for (const char *const *text = given->servers; *text; text++)
        add_server(client, *text, port);
    db_client = client;

    // Where the flags name too few for a majority, gossip has to tell of the rest.
    int needed = address_count < db_cluster_quorum() ? 1 : db_cluster_quorum();
    bool complained = false;
    uint64_t start_ns = gc_now_ns();
    for (int connected; (connected = connect_all()) < needed; uv_sleep(FIRST_RETRY_MS)) {
        if (rts_is_stopping())
            return false;
        db_cluster_complain(start_ns, connected, &complained);
    }
    listen_to_gossip(NODE_LIVE, db_settings.rack_id, db_settings.dc_id, (char *)db_settings.host,
                     db_settings.node_id, client);
    db_start_thread(stay_connected);
    return true;
}
