// Applies a version's edits to Acton's own files.
#pragma once

#include "tools/install_versions.h"

// Acton compiles a module again if C code that it includes has changed, although its output stays
// the same. So the Acton modules are installed and compiled before any of the runtime's C.
enum install_phase { INSTALL_PHASE_MODULES, INSTALL_PHASE_RUNTIME };

// Returns the phase in which the distribution's `file` is installed or edited.
enum install_phase install_get_phase(const char *file);

// Applies the edits of `phase`. Fails, naming the file, unless each file exists and each anchor
// occurs exactly as often as its edit says.
void install_apply_edits(const struct acton_version *version, enum install_phase phase,
                         const char *distribution);
