// `acton-rts top`: a live view of a program that runs with --rts-metrics-listen.
#pragma once

int top_main(int argc, char **argv);
