// Pushes metrics to an OTLP/HTTP receiver: at the start, at each interval and at exit.
#pragma once

// `flag_url` is that of --rts-otlp-endpoint, or NULL to go by the environment.
void telemetry_otlp_start(const char *flag_url);
