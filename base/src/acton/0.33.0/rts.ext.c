// The C side of acton.rts. The module's generated C includes this file after its own header.

// In this order: bridge.h calls the functions of the other two.
#include "builtin_values.h"
#include "census.h"

#include "bridge.h"
