// The calls from Acton 0.33.0's actor construction into the database. A constructor sends no
// message, so a new actor is saved in the next commit of `creator`, the scheduler's running actor.
// Only the thread that runs `creator` may call these. They do nothing while no database is open.
#pragma once

struct rts_actor;

void db_note_new_actor(struct rts_actor *creator, struct rts_actor *actor);

// NULL if `creator` has constructed none since its last commit.
struct rts_actor *db_get_last_new_actor(struct rts_actor *creator);

// Discards those that were noted after `last_kept`, a result of db_get_last_new_actor().
void db_discard_new_actors(struct rts_actor *creator, struct rts_actor *last_kept);

// A stand-in creator has no step to commit, so this saves its new actors and sends at once. If the
// program stops first, it discards the sends.
void db_commit_stand_in(struct rts_actor *stand_in);
