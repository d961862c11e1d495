// Support for Acton's distributed database, in builds with --db. docs/database.md describes it.
#pragma once

#include "rts/database/hooks.h"
#include "rts/rts.h"

// The client needs a thread.
#if defined(ACTON_DB) && RTS_CFG_THREADS
#define DB_SUPPORTED true
#else
#define DB_SUPPORTED false
#endif

// Before rts_init().
void db_prepare(void);

// If the flags name a database, opens it and restores `env`, `root` and all else that it holds.
// False if the caller has to start the program: there is no database, or it holds no state.
bool db_resume_program(B_Env env, ACTON_ACTOR root);
