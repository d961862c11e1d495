// The flags for Acton's database.
#include "rts/database_flags.h"

#include "rts/language.h"
#include "rts/logging.h"

struct rts_database_given rts_database_given;

const struct rts_flag rts_database_flags[] = {
    {"rts-ddb-host", "HOST[:PORT]...", "A database server; needs `acton build --db`",
     rts_database_given.servers},
    {"rts-ddb-port", "PORT", "For servers given without one [32000]", &rts_database_given.port},
    {"rts-ddb-replication", "FACTOR", "How many servers there are [3]",
     &rts_database_given.replication},
    {"rts-host", "HOST", "This node's host, in the cluster [localhost]", &rts_database_given.host},
    {"rts-node-id", "ID", "This node's id on that host [65535]", &rts_database_given.node_id},
    {"rts-rack-id", "ID", "This node's rack [-1]", &rts_database_given.rack_id},
    {"rts-dc-id", "ID", "This node's data centre [-1]", &rts_database_given.dc_id},
    {0},
};

void rts_database_flags_check(void) {
    for (const struct rts_flag *flag = rts_database_flags; flag->name; flag++) {
        if (!*flag->value)
            continue;
        bool has_server = rts_database_given.servers[0] != NULL;
        if (!has_server && rts_language.process.lenient_flags)
            rts_log(RTS_LOG_WARN, "--%s has no effect without --rts-ddb-host.", flag->name);
        else if (!rts_language.has_database)
            rts_fatal("Build it with `acton build --db`, and with threads.",
                      "--%s needs database support, which this program does not have.", flag->name);
        else if (!has_server)
            rts_fatal(NULL, "--%s has no effect without --rts-ddb-host.", flag->name);
    }
}
