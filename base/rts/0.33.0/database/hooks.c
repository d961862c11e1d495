// Tracks the actors that have been constructed and not yet saved. They are a stack that starts at
// the creator and is linked through one header word. A new actor cannot run, and so be a creator
// itself, before the commit that pops it.
#include "rts/database/hooks.h"

#include "gc/barrier.h"
#include "rts/database/save.h"
#include "rts/database/version.h"
#include "rts/durability.h"
#include "rts/outbox.h"

#define NEXT_NEW_ACTOR(actor) ((actor)->language_words[0])

void db_note_new_actor(struct rts_actor *creator, struct rts_actor *actor) {
    if (!rts_save_commit)
        return;
    assert(actor != creator && !NEXT_NEW_ACTOR(actor));
    GC_STORE(NEXT_NEW_ACTOR(actor), NEXT_NEW_ACTOR(creator));
    GC_STORE(NEXT_NEW_ACTOR(creator), actor);
}

struct rts_actor *db_get_last_new_actor(struct rts_actor *creator) {
    return NEXT_NEW_ACTOR(creator);
}

struct rts_actor *db_pop_new_actor(struct rts_actor *creator) {
    struct rts_actor *actor = NEXT_NEW_ACTOR(creator);
    if (actor) {
        GC_STORE(NEXT_NEW_ACTOR(creator), NEXT_NEW_ACTOR(actor));
        NEXT_NEW_ACTOR(actor) = NULL;
    }
    return actor;
}

void db_discard_new_actors(struct rts_actor *creator, struct rts_actor *last_kept) {
    while (NEXT_NEW_ACTOR(creator) != last_kept)
        db_pop_new_actor(creator);
}

void db_commit_stand_in(struct rts_actor *stand_in) {
    if (rts_save_commit && !db_save_construction(stand_in))
        rts_outbox_truncate(stand_in, NULL);
}
