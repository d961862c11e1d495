// Acton's builtins include this file. The runtime is compiled apart from them, so that it is
// optimized in Debug builds too.
#include "rts.h"
