// Starts a program of Acton 0.29.1 on the database.
#include "rts/database/hooks.h"

#include "rts/database/database.h"
#include "rts/database/save.h"
#include "rts/durability.h"

bool db_boot(B_Env env, $Actor root, $Cont first) {
    if (db_resume_program(env, root))
        return true;
    if (!rts_save_commit)
        return false;
    // No worker runs yet, so the message is saved before it runs.
    db_save_first_message((struct rts_actor *)env, (struct rts_message *)$ASYNC(root, first));
    return true;
}
