// Verifies an installed distribution by building and running a program with it.
#pragma once

#include "tools/install_versions.h"

// Fails unless the program builds, runs on this runtime and prints the expected result. Its project
// is created below `workspace`, which the caller removes.
void install_run_self_check(const char *payload, const struct acton_version *version,
                            const char *distribution, const char *workspace);
