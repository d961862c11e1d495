// The flags for Acton's database. Every program knows them, so that one without database support
// refuses them, and does not take them for its own.
#pragma once

#include "rts/flags.h"

// Written once, when the flags are parsed; NULL for a flag that was not given.
extern struct rts_database_given {
    const char *servers[RTS_FLAG_MOST_VALUES + 1];
    const char *port, *replication, *host, *node_id, *rack_id, *dc_id;
} rts_database_given;

extern const struct rts_flag rts_database_flags[];

// Ends the program if a flag was given that would have no effect, or logs a warning if the language
// has `lenient_flags`. A server without database support is always an error.
void rts_database_flags_check(void);
