// The call from Acton 0.29.1's boot into the database.
#pragma once

#include "rts/rts.h"

// If the flags name a database, resumes the program from it, or else starts the program there with
// the message `first` to `root`. False if they name none.
bool db_boot(B_Env env, $Actor root, $Cont first);
