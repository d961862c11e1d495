// The database's part of the monitor's replies, with stock Acton's keys.
#include "status.h"

#include <yyjson.h>

#include "cluster.h"
#include "store.h"
#include "telemetry/monitor.h"

#define COUNTER(name) {#name, offsetof(struct dbc_ops_stat, name)}
static const struct {
    const char *key;
    size_t offset;
} counter_table[] = {
    COUNTER(called),     COUNTER(completed),  COUNTER(success),    COUNTER(error),
    COUNTER(no_quorum),  COUNTER(time_sum),   COUNTER(time_100ns), COUNTER(time_1us),
    COUNTER(time_10us),  COUNTER(time_100us), COUNTER(time_1ms),   COUNTER(time_10ms),
    COUNTER(time_100ms), COUNTER(time_1s),    COUNTER(time_10s),   COUNTER(time_100s),
    COUNTER(time_inf),
};

#define ID_BYTES sizeof((rts_descriptor){0}.id)

struct reply {
    yyjson_mut_doc *json;
    yyjson_mut_val *object;
};

static yyjson_mut_val *add_entry(struct reply reply, const char *key) {
    yyjson_mut_val *entry = yyjson_mut_obj(reply.json);
    yyjson_mut_obj_add(reply.object, yyjson_mut_strcpy(reply.json, key), entry);
    return entry;
}

static void add_operation(struct reply reply, const struct dbc_ops_stat *counters) {
    yyjson_mut_val *entry = add_entry(reply, counters->name);
    for (size_t i = 0; i < sizeof counter_table / sizeof *counter_table; i++) {
        const unsigned long long *count =
            (const void *)((char *)counters + counter_table[i].offset);
        yyjson_mut_obj_add_uint(reply.json, entry, counter_table[i].key, *count);
    }
}

static void add_operations(yyjson_mut_doc *json, yyjson_mut_val *object) {
#define X(operation) add_operation((struct reply){json, object}, dbc_stats.operation);
    LIST_OF_DBC_OPS
}

static const char *own_id(char id[ID_BYTES]) {
    snprintf(id, ID_BYTES, "%s/%d", db_settings.host, db_settings.node_id);
    return id;
}

static void add_actor(struct db_record record, void *context) {
    if (record.kind != DB_ACTOR)
        return;
    struct reply *reply = context;
    char text[ID_BYTES];
    snprintf(text, sizeof text, "%" PRId64, record.id);
    yyjson_mut_val *entry = add_entry(*reply, text);
    yyjson_mut_obj_add_strcpy(reply->json, entry, "rts", own_id(text));
    yyjson_mut_obj_add_str(reply->json, entry, "local", "yes");
    yyjson_mut_obj_add_str(reply->json, entry, "status", Actor_status_name[ACTOR_STATUS_RUNNING]);
}

static void add_actors(yyjson_mut_doc *json, yyjson_mut_val *object) {
    db_store_visit(add_actor, &(struct reply){json, object});
}

static yyjson_mut_val *add_node(struct reply reply, const char *id, const char *type,
                                const char *host, int status) {
    yyjson_mut_val *entry = add_entry(reply, id);
    yyjson_mut_obj_add_str(reply.json, entry, "type", type);
    yyjson_mut_obj_add_strcpy(reply.json, entry, "hostname", host);
    yyjson_mut_obj_add_str(reply.json, entry, "status", RS_status_name[status]);
    return entry;
}

static void add_runtime(struct reply reply, const rts_descriptor *node) {
    yyjson_mut_val *entry = add_node(reply, node->id, "RTS", node->hostname, node->status);
    yyjson_mut_obj_add_int(reply.json, entry, "local_rts_id", node->local_rts_id);
    yyjson_mut_obj_add_int(reply.json, entry, "dc_id", node->dc_id);
    yyjson_mut_obj_add_int(reply.json, entry, "rack_id", node->rack_id);
}

static void add_nodes(yyjson_mut_doc *json, yyjson_mut_val *object) {
    remote_db_t *client = db_client;
    if (!client)
        return;
    struct reply reply = {json, object};
    // The servers pass on no rack and no data centre, so our own entry is not taken from them.
    rts_descriptor own = {.rack_id = db_settings.rack_id,
                          .dc_id = db_settings.dc_id,
                          .hostname = (char *)db_settings.host,
                          .local_rts_id = db_settings.node_id,
                          .status = NODE_LIVE};
    own_id(own.id);
    add_runtime(reply, &own);

    pthread_mutex_lock(client->gossip_lock);
    for (snode_t *entry = HEAD(client->rtses); entry; entry = NEXT(entry)) {
        const rts_descriptor *node = entry->value;
        if ((int)node->_local_rts_index != client->local_rts_id)
            add_runtime(reply, node);
    }
    for (snode_t *entry = HEAD(client->servers); entry; entry = NEXT(entry)) {
        const remote_server *server = entry->value;
        add_node(reply, server->id, "DDB", server->hostname,
                 server->sockfd > 0 ? NODE_LIVE : NODE_DEAD);
    }
    pthread_mutex_unlock(client->gossip_lock);
}

void db_status_install(void) {
    init_dbc_stats();
    telemetry_monitor_database = (struct monitor_database){add_operations, add_actors, add_nodes};
}
