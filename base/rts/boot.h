// The steps of an Acton program's start that are the same in every version.
#pragma once

#include "rts/rts.h"

// From the stub that the compiler writes for each executable.
void $ROOTINIT(void);
ACTON_ACTOR $ROOT(void);

// Starts the runtime, and removes its flags from the arguments.
void acton_start_runtime(int *argc, char **argv);

// Initializes the builtins and the program's modules. Their constants go in the collected heap like
// all else, since they may come to point there.
void acton_init_modules(void);

B_list acton_make_argument_list(int argc, char **argv);
