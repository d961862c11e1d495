// `acton-rts options`.
#pragma once

int options_main(int argc, char **argv);
