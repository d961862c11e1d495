// Builds and runs tools/self_check/VERSION.act with an installed distribution.
#include "tools/install_self_check.h"

#include <string.h>

#include "tools/fail.h"
#include "tools/files.h"
#include "tools/path.h"

#define RUN_TIMEOUT_S 120
#define EXPECTED_OUTPUT "5888890\n" // The digit count of the integers below one million.

// The upper half of a fingerprint is the CRC-32 of the name.
static const char build_act[] = "name = \"self_check\"\nfingerprint = 0x8056bf0100000001\n";

static void write_project(const char *payload, const char *version, const char *project) {
    char source_name[64];
    snprintf(source_name, sizeof source_name, "self_check/%s.act", version);
    directory_make(path_join(project, "src").text);
    file_copy(path_join(payload, source_name).text, path_join(project, "src/self_check.act").text);
    file_write(path_join(project, "Build.act").text, "%s", build_act);
}

void install_run_self_check(const char *payload, const struct acton_version *version,
                            const char *distribution, const char *workspace) {
    struct path project = path_join(workspace, "self_check");
    write_project(payload, version->name, project.text);
    struct path acton = path_join(distribution, "bin/acton");
    const char *build_argv[] = {acton.text, "build", NULL};
    free(command_run(&(struct command){.argv = build_argv, .directory = project.text}));

    // Stock Acton has no such flag, so the telemetry file identifies the runtime. The user's GC_*
    // and OTEL_* variables are meant for other programs.
    struct path program = path_join(project.text, "out/bin/self_check");
    const char *run_argv[] = {program.text, "--rts-telemetry-path=telemetry.pb", NULL};
    char *output = command_run(&(struct command){
        .argv = run_argv,
        .directory = project.text,
        .timeout_s = RUN_TIMEOUT_S,
        .clears_environment = true,
    });
    if (strcmp(output, EXPECTED_OUTPUT) != 0)
        fail("the self-check printed \"%s\", not \"" EXPECTED_OUTPUT "\"", output);
    free(output);
    if (!file_exists(path_join(project.text, "telemetry.pb").text))
        fail("the self-check wrote no telemetry file, so it did not run on this runtime");
}
