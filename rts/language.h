// What the scheduler has to know about the language of the actors. The defaults suit C; another
// language fills this in before it makes an actor.
#pragma once

#include "acton_rts.h"

// An entry in an actor's stack of rts_try() handlers.
struct __attribute__((may_alias)) rts_catcher {
    const struct rts_class *type;
    struct rts_catcher *outer;
    struct rts_cont *handler;
    void *exception;
};

struct rts_flag;

// How the process starts and ends. The zero-initialized struct gives the rules for C programs.
struct rts_process_rules {
    const struct rts_flag *flags; // A table of additional flags, or NULL.
    void (*apply_flags)(void);    // Called after the flags are parsed, before any thread starts.
    // If set, `--flag=VALUE` is the program's argument if the flag takes no value, and a database
    // flag that has no effect is a warning in the log. Otherwise both are errors.
    bool lenient_flags;
    size_t min_stack_bytes, max_stack_bytes; // For workers; 0 for the default of rts/stacks.c.
    // Called at any exit. Has to be safe in a signal handler.
    void (*terminate_children)(void);
    // If set, the terminal is restored only if this is true. Otherwise, if its settings differ.
    const bool *terminal_changed;
    bool sigquit_terminates;    // After the dump. An ignored SIGQUIT then stays ignored.
    bool debugger_keeps_signal; // --rts-bt-dbg ends with the crash's signal, not with status 0.
};

extern struct rts_language {
    const struct rts_class *message_class;
    const struct rts_class *catcher_class;
    // The argument of a message's first step. As a next step, it ends the message.
    struct rts_cont *done;
    void *caught; // The argument of a handler's step.
    // Called when a message fails and nobody awaits it.
    void (*report_unhandled)(struct rts_actor *actor, void *exception);
    // Turns a class's name into the one in the source, in place. Has to be safe in a signal
    // handler.
    void (*unmangle)(char *name);
    const char *debug_hint; // If set, --rts-debug is refused with this hint.
    bool has_database;      // If not, its flags are refused.
    struct rts_process_rules process;
} rts_language;

struct rts_class_name {
    char text[256];
};

// A class's name as the programmer knows it. Safe in a signal handler.
struct rts_class_name rts_spell_class(const char *name);

// Prints the standard report of an unhandled exception.
void rts_print_unhandled(const char *class_name, int64_t actor_id, const char *exception);
