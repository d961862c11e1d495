// Boots an Acton program.
#include "rts/actor.h"
#include "rts/boot.h"
#include "rts/database/database.h"
#include "rts/language.h"
#include "rts/layer.h"

#define MAIN_WORKER 0

// These two live as long as the program.
static B_Env volatile env;
static B_Actor volatile root;

// Env and the root are one transaction.
static void construct_first_actors(B_list arguments) {
    $ConstructionBegin();
    $ConstructionEnter((B_Actor)env);
    env->$class->__init__(env, B_WorldCapG_new(), arguments, num_wthreads, B__EnvCapG_new());
    $ConstructionStartup((B_Actor)env);

    $ConstructionEnter(root);
    B_NoneType (*init_root)(B_Actor, B_Env) = (void *)root->$class->__init__;
    init_root(root, env);
    $ConstructionStartup(root);
    $ConstructionEnd(NULL);
}

// Not inlined: the frame of main() is scanned for as long as the program runs.
static __attribute__((noinline)) void boot_program(int argc, char **argv) {
    // They are the first two actors, which gives them their fixed ids.
    env = $NEWACTOR(B_Env);
    rts_pin_actor((struct rts_actor *)env, MAIN_WORKER);
    root = $ROOT();
    if (DB_SUPPORTED && db_resume_program(env, root))
        return;

    struct JumpBuf frame;
    if (!$PUSH(&frame)) {
        acton_print_exception("Unhandled exception during actor construction at startup:", $POP());
        exit(EXIT_FAILURE);
    }
    construct_first_actors(acton_make_argument_list(argc, argv));
    $DROP();
}

int main(int argc, char **argv) {
#ifndef DEV
    rts_language.debug_hint = "Build this program with --debug.";
#endif
    acton_configure_process();
    acton_configure_collector();
    acton_start_runtime(&argc, argv);
    acton_init_construction();
    bsdnt_replace_allocator(acton_malloc_atomic, acton_realloc_atomic, acton_free);
    acton_init_modules();
    boot_program(argc, argv);
    return rts_run();
}
