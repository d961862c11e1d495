// The program's state as protobuf, for C programs: see acton_rts.proto. Any thread may call these
// after rts_init(). The caller frees the result with free(); it is NULL if memory ran out.
#pragma once

#include <stddef.h>

// An acton_rts.v1.GcInfo.
void *telemetry_encode_gc_info(size_t *size);

// An acton_rts.v1.Snapshot.
void *telemetry_encode_snapshot(size_t *size);
