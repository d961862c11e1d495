// Boots an Acton program.
#define LIBXML_STATIC
#include <libxml/xmlmemory.h>

#include "rts/boot.h"
#include "rts/database/database.h"
#include "rts/language.h"
#include "rts/layer.h"

// These two live as long as the program.
static B_Env volatile env;
static $Actor volatile root;

int main(int argc, char **argv) {
#ifndef DEV
    rts_language.debug_hint = "Build this program without --release.";
#endif
    acton_start_runtime(&argc, argv);
    bsdnt_replace_allocator(acton_malloc, acton_realloc, acton_free);
    xmlMemSetup(acton_free, acton_malloc, acton_realloc, acton_strdup);
    acton_init_modules();

    env = B_EnvG_newactor(B_WorldCapG_new(), B_SysCapG_new(), acton_make_argument_list(argc, argv));
    env->nr_wthreads = rts_worker_count();
    root = $ROOT();
    $Cont first = acton_root_init(root, env);
    if (!DB_SUPPORTED || !db_boot(env, root, first))
        $ASYNC(root, first);
    return rts_run();
}
