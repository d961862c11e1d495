// Rebuilds a program's actors, mailboxes and timers from the image.
#pragma once

#include "rts/rts.h"

// Fills in these two, which have the same ids in every run, and makes the rest. Before rts_run().
void db_restore(B_Env env, ACTON_ACTOR root);
