// Dumps a telemetry file as JSON.
#pragma once

#include "telemetry/recording.h"

// Writes a line for each snapshot, with the schema's field names, and returns how the file ended.
enum recording_status json_dump(FILE *out, struct recording *recording);
