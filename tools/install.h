// `acton-rts install`.
#pragma once

int install_main(int argc, char **argv);
