// The acton-rts command: chooses a subcommand.
#include <stdio.h>
#include <string.h>

#include "acton_rts_config.h"
#include "tools/fail.h"
#include "tools/install.h"
#include "tools/install_versions.h"
#include "tools/options.h"
#include "tools/report.h"
#include "tools/top.h"

static const struct subcommand {
    const char *name;
    int (*main)(int argc, char **argv); // argv[0] is the subcommand.
    const char *summary;
} subcommands[] = {
    {"install", install_main, "Make a copy of an Acton distribution that uses this runtime"},
    {"options", options_main, "List the build options and environment variables"},
    {"top", top_main, "Watch a running program"},
    {"report", report_main, "Summarize a telemetry file, with plots and tuning advice"},
};

#define SUBCOMMAND_COUNT (sizeof subcommands / sizeof *subcommands)

static void print_usage(FILE *stream) {
    fputs("Usage: acton-rts COMMAND [--help] | --version\n\nCommands:\n", stream);
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        fprintf(stream, "  %-9s%s\n", subcommands[i].name, subcommands[i].summary);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return 1;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("acton-rts " RTS_CFG_VERSION ", for Acton %s\n", install_format_versions());
        return 0;
    }
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].main(argc - 1, argv + 1);
    fail("there is no command \"%s\"; `acton-rts --help` lists them", argv[1]);
}
