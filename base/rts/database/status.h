// The database's part of the monitor's replies.
#pragma once

// Before rts_init().
void db_status_install(void);
