// `acton-rts report`: summarizes a telemetry file, or dumps it as JSON.
#pragma once

int report_main(int argc, char **argv);
