// Allocation for Acton's builtins, generated code and C extensions.
#pragma once

#include <stdlib.h>

#define GC_THREADS 1
#include <gc.h>

#include "gc/alloc.h"

#ifdef __APPLE__
// There, unlike on Linux, setjmp() makes system calls to save the signal mask.
#include <setjmp.h>
#define setjmp _setjmp
#endif

#define ACTON_ALLOCATE(size, kind) gc_alloc_padded(size, GC_END_PADDING, kind)
#define ACTON_REALLOCATE gc_realloc
#include "allocation.h"
