// Reads the command line of `top`, and fetches a snapshot for each frame.
#include "tools/top.h"

#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "telemetry/deadline.h"
#include "telemetry/http_client.h"
#include "telemetry/recording.h"
#include "tools/fail.h"
#include "tools/top_terminal.h"
#include "tools/top_view.h"

#define PATIENCE_NS (5 * GC_SECOND)

static const char usage[] =
    "Usage: acton-rts top [--interval SECONDS] [--once] [HOST:]PORT\n\n"
    "Shows a program that runs with --rts-metrics-listen. Press q to leave.\n\n"
    "  --interval SECONDS  Time between screens, over which rates are taken (default: 1)\n"
    "  --once              Print one screen after one interval, and leave\n";

struct watch {
    const char *address;
    uint64_t interval_ns;
    bool once;
    struct http_client client;
    // The last two snapshots, the newer first, each with the arena that holds it.
    const struct snapshot *snapshots[2];
    struct arena arenas[2];
};

static void parse_arguments(struct watch *watch, int argc, char **argv) {
    static const struct option options[] = {{"interval", required_argument, NULL, 'i'},
                                            {"once", no_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    double seconds = 1;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *end = NULL;
        switch (option) {
        case 'i':
            seconds = strtod(optarg, &end);
            if (*end || !(seconds >= 0.05 && seconds <= 3600))
                fail("--interval must be from 0.05 to 3600 seconds, not \"%s\"", optarg);
            break;
        case 'o':
            watch->once = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            fail("`acton-rts top --help` lists the options");
        }
    }
    if (optind != argc - 1)
        fail("top needs the [HOST:]PORT that the program gave to --rts-metrics-listen");
    watch->address = argv[optind];
    watch->interval_ns = (uint64_t)(seconds * GC_SECOND);
}

static struct http_client client_for(struct arena *arena, const char *text) {
    struct url url = {.path = "/snapshot", .query = ""};
    const char *error = telemetry_parse_address(arena, text, &url.address);
    if (error)
        fail("\"%s\" is not a [HOST:]PORT: %s", text, error);
    const char *host = url.address.host;
    url.authority =
        telemetry_format(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, url.address.port);
    return (struct http_client){
        .url = url, .headers = "", .response_limit = RECORDING_RECORD_LIMIT};
}

// Returns NULL, or why there is no new snapshot.
static const char *fetch(struct watch *watch) {
    struct arena arena = {0};
    struct http_response response = telemetry_http_request(
        &watch->client, &arena, "GET", (struct bytes){"", 0}, gc_now_ns() + PATIENCE_NS);
    const struct snapshot *snapshot =
        response.status == 200 ? telemetry_decode(&arena, &PROTOBUF_TYPE(snapshot), response.body)
                               : NULL;
    if (!snapshot || strcmp(snapshot->schema, SNAPSHOT_SCHEMA) != 0) {
        telemetry_arena_free(&arena);
        return response.status == 0 ? response.error : "what answers there is not acton-rts";
    }
    telemetry_arena_free(&watch->arenas[1]);
    watch->arenas[1] = watch->arenas[0];
    watch->snapshots[1] = watch->snapshots[0];
    watch->arenas[0] = arena;
    watch->snapshots[0] = snapshot;
    return NULL;
}

static void fetch_or_fail(struct watch *watch) {
    const char *error = fetch(watch);
    if (error)
        fail("no snapshot from %s: %s; does the program run with --rts-metrics-listen?",
             watch->client.url.authority, error);
}

static void print_frames(struct watch *watch) {
    do {
        poll(NULL, 0, telemetry_poll_ms(gc_now_ns() + watch->interval_ns));
        fetch_or_fail(watch);
        view_write(stdout,
                   &(struct view){watch->snapshots[0], watch->snapshots[1], .rows = SIZE_MAX});
        fputs(watch->once ? "" : "\n", stdout);
    } while (fflush(stdout) == 0 && !watch->once);
}

// A program that goes away stays on the screen, until it or its successor answers.
static void show_frames(struct watch *watch) {
    terminal_enter();
    for (const char *error = NULL;; error = fetch(watch)) {
        struct arena arena = {0};
        struct writer writer;
        FILE *out = telemetry_writer_open(&writer);
        if (error)
            fprintf(out, "\033[1;31mNo answer: %s. Still trying.\033[m\n", error);
        view_write(out, &(struct view){watch->snapshots[0], watch->snapshots[1],
                                       terminal_rows() - (error != NULL), .styled = true});
        terminal_show(telemetry_writer_close(&writer, &arena).data);
        telemetry_arena_free(&arena);
        if (!terminal_wait(gc_now_ns() + watch->interval_ns))
            return;
    }
}

int top_main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    struct arena arena = {0};
    struct watch watch = {0};
    parse_arguments(&watch, argc, argv);
    watch.client = client_for(&arena, watch.address);
    fetch_or_fail(&watch);
    if (isatty(STDOUT_FILENO) && !watch.once)
        show_frames(&watch);
    else
        print_frames(&watch);
    telemetry_arena_free(&watch.arenas[0]);
    telemetry_arena_free(&watch.arenas[1]);
    telemetry_arena_free(&arena);
    return EXIT_SUCCESS;
}
