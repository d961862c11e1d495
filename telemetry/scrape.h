// The HTTP endpoint that Prometheus and `acton-rts top` read: /metrics and /snapshot.
#pragma once

#include "telemetry/server.h"

server_protocol telemetry_answer_scrape;
