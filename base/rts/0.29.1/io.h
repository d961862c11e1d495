// The event loops, for Acton's I/O modules.
#pragma once

#include "loops.h"
