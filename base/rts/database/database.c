// Starts a program on the database.
#include "database.h"

#include "codec.h"
#include "image.h"
#include "join.h"
#include "restore.h"
#include "rts/database_flags.h"
#include "rts/durability.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "save.h"
#include "status.h"
#include "store.h"
#include "version.h"

void db_prepare(void) {
    rts_language.has_database = true;
    db_status_install();
}

bool db_resume_program(B_Env env, ACTON_ACTOR root) {
    if (!rts_database_given.servers[0])
        return false;
    db_patch_builtin_serializers();
    db_codec_init();
    // The journal keeps the name, so it is outside the collected heap.
    const char *root_class = unmangle_name((char *)((struct rts_actor *)root)->type->name);
    struct db_program program = {db_must_have(strdup(root_class)), db_acton_version};
    if (!db_cluster_join() || !db_store_open(program))
        return true; // The program is stopping.
    bool has_state = db_image_lowest_id() != 0;
    if (has_state)
        db_restore(env, root);
    else
        rts_log(RTS_LOG_INFO, "The database holds no state: starting with a new root actor");
    rts_save_commit = db_save_commit;
    return !db_store_start() || has_state;
}
