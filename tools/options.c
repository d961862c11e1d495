// Prints the table of options.
#include "tools/options.h"

#include <string.h>

#include "acton_rts_options.h"
#include "tools/fail.h"

static void print_option(const char *name, const char *variable, const char *default_value,
                         const char *allowed, const char *summary) {
    printf("\n%s\n    %s.\n    Default: %s\n    Values: %s\n", *name ? name : variable, summary,
           default_value, allowed);
    if (*variable)
        printf("    Environment: %s\n", *name ? variable : "only");
}

int options_main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
        fail("`acton-rts options` takes no arguments");
    puts("Set an option in Build.act, as build_options = {\"NAME\": \"VALUE\"}, or in a build\n"
         "without Acton as -DNAME=VALUE. An environment variable overrides it when the program\n"
         "starts; there a flag is 0 or 1, and a number of bytes may end in K, M or G.");
#define PRINT_OPTION(...) print_option(__VA_ARGS__);
    RTS_OPTIONS(PRINT_OPTION)
    return 0;
}
