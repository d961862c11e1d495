// Reads the command line of `report`, prints the summary and says how the file ended.
#include "tools/report.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/fail.h"
#include "tools/report_json.h"
#include "tools/report_page.h"

#define ADVICE_COLUMNS 76

static const char usage[] =
    "Usage: acton-rts report [--html PAGE] [--run N] FILE\n"
    "       acton-rts report --json FILE\n\n"
    "Summarizes a file that --rts-telemetry-path wrote, and makes a page with plots.\n\n"
    "  --html PAGE  Where to write the page (default: FILE.html)\n"
    "  --run N      Which of the file's runs to report on, from 1 (default: the last)\n"
    "  --json       Print every snapshot as a line of JSON instead\n";

struct request {
    const char *path;
    const char *page_path;
    size_t run_number;
    bool json;
};

static struct request parse_arguments(int argc, char **argv) {
    static const struct option options[] = {{"html", required_argument, NULL, 'p'},
                                            {"run", required_argument, NULL, 'r'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct request request = {0};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *end = NULL;
        switch (option) {
        case 'p':
            request.page_path = optarg;
            break;
        case 'r':
            request.run_number = strtoul(optarg, &end, 10);
            if (*optarg < '1' || *optarg > '9' || *end)
                fail("--run must be a whole number from 1, not \"%s\"", optarg);
            break;
        case 'j':
            request.json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            fail("`acton-rts report --help` lists the options");
        }
    }
    if (optind != argc - 1)
        fail("report needs one telemetry file; see `acton-rts report --help`");
    if (request.json && (request.page_path || request.run_number))
        fail("--json prints the whole file, and cannot be combined with --html or --run");
    request.path = argv[optind];
    return request;
}

static void print_wrapped(const char *text) {
    for (const char *lead = "  - "; *text; lead = "    ") {
        size_t size = strlen(text);
        if (size > ADVICE_COLUMNS) {
            size = ADVICE_COLUMNS;
            while (size > 0 && text[size] != ' ')
                size--;
            size = size > 0 ? size : strcspn(text, " ");
        }
        printf("%s%.*s\n", lead, (int)size, text);
        text += size + strspn(text + size, " ");
    }
}

static void print_summary(const struct run *run, const struct summary *summary) {
    printf("%s\n", summary->title);
    if (run->runs_in_file > 1)
        printf("This is run %zu of %zu in the file; --run chooses another.\n", run->number,
               run->runs_in_file);
    printf("\n");
    for (size_t i = 0; i < summary->row_count; i++)
        printf("  %-15s%s\n", summary->rows[i].label, summary->rows[i].text);
    printf("\nAdvice\n");
    for (size_t i = 0; i < summary->advice_count; i++)
        print_wrapped(summary->advice[i]);
}

static bool is_open_as(const char *path, FILE *file) {
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(fileno(file), &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

static void report_run(const struct request *request, const struct run *run, FILE *source) {
    struct arena arena = {0};
    struct summary summary = summarize(&arena, run);
    print_summary(run, &summary);
    const char *path = request->page_path ? request->page_path
                                          : telemetry_format(&arena, "%s.html", request->path);
    if (is_open_as(path, source))
        fail("will not write the page over the telemetry file %s", path);
    FILE *page = fopen(path, "w");
    if (page)
        page_write(page, run, &summary);
    if (!page || fflush(page) != 0 || ferror(page) || fclose(page) != 0)
        fail("cannot write %s: %s; --html chooses another place", path, strerror(errno));
    printf("\nPlots: %s\n", path);
    telemetry_arena_free(&arena);
}

// A cut file is what a running or killed program leaves, so it is no failure.
static void check_ending(const char *path, enum recording_status ending, uint64_t whole_bytes) {
    if (ending == RECORDING_DAMAGED && whole_bytes == 0)
        fail("%s is not a telemetry file of schema " SNAPSHOT_SCHEMA, path);
    if (ending == RECORDING_DAMAGED)
        fail("%s is damaged from byte %" PRIu64 "; the snapshots before that were used", path,
             whole_bytes);
    if (ending == RECORDING_CUT)
        fprintf(stderr,
                "acton-rts: %s was cut in the record at byte %" PRIu64
                "; the snapshots before it were used\n",
                path, whole_bytes);
}

int report_main(int argc, char **argv) {
    struct request request = parse_arguments(argc, argv);
    struct recording recording = {.file = fopen(request.path, "r")};
    if (!recording.file)
        fail("cannot open %s: %s", request.path, strerror(errno));

    struct run run = {0};
    enum recording_status ending = request.json ? json_dump(stdout, &recording)
                                                : run_load(&run, &recording, request.run_number);
    if (ending == RECORDING_FAILED)
        fail("cannot read %s: %s", request.path, strerror(errno));
    if (run.last)
        report_run(&request, &run, recording.file);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the output: %s", strerror(errno));
    check_ending(request.path, ending, recording.whole_bytes);
    if (!request.json && run.runs_in_file == 0)
        fail("%s holds no whole snapshot", request.path);
    if (!request.json && !run.last)
        fail("%s has no run %zu; its last is %zu", request.path, request.run_number,
             run.runs_in_file);
    run_free(&run);
    fclose(recording.file);
    return EXIT_SUCCESS;
}
