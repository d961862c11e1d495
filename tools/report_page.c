// Writes the page: the summary, the advice and the plots.
#include "tools/report_page.h"

#include <string.h>

#include "tools/report_plot.h"

static const char head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 1180px; margin: 1.5em auto; padding: 0 1em }\n"
    "main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(480px, 100%), 1fr));"
    " gap: 1.2em 2.5em }\n"
    "h1 { font-size: 1.3em } h2 { font-size: 1em; margin: 0 0 .4em }\n"
    "th { text-align: left; font-weight: normal; opacity: .7; padding-right: 1em;"
    " white-space: nowrap; vertical-align: top }\n"
    "ul { margin: 0; padding-left: 1.2em } li { margin-bottom: .6em }\n"
    "figure { margin: 0 } figcaption span { margin-left: 1em; font-size: .9em; white-space: nowrap "
    "}\n"
    "i { display: inline-block; width: .7em; height: .7em; margin-right: .3em; border-radius: 50%;"
    " background: currentColor }\n"
    "text { fill: currentColor; opacity: .7; font-size: 11px }\n"
    "path { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round }\n"
    ".grid { opacity: .15 } .line { stroke-width: 1.7 } .dots { stroke-width: 4 }\n"
    ".c0 { color: #2a7ab9 } .c1 { color: #e08a00 } .c2 { color: #00a077 } .c3 { color: #c465a0 }\n"
    "</style>\n";

// clang-format off
static const struct plot plots[] = {
    {"Heap", as_bytes, .unit_step = 1024,
     .lines = {{SERIES_COMMITTED, "heap"}, {SERIES_TARGET, "target"}, {SERIES_LIVE, "live"},
               {SERIES_RSS, "resident"}}},
    {"Allocation", as_bytes, .unit_step = 1024, .lines = {{SERIES_ALLOCATION_RATE, "per second"}}},
    {"Pauses", as_duration, .unit_step = 1000, .dots = true,
     .lines = {{SERIES_PAUSE, "the longest of each collection"}}},
    {"Least time left to the program", as_percent, .top = 1,
     .lines = {{SERIES_UTILIZATION_1_MS, "in 1 ms"}, {SERIES_UTILIZATION_10_MS, "10 ms"},
               {SERIES_UTILIZATION_100_MS, "100 ms"}}},
    {"Load", as_percent, .top = 1,
     .lines = {{SERIES_WORKERS_BUSY, "workers busy"}, {SERIES_GC_SHARE, "collector's share of CPU"}}},
    {"Mailboxes", as_count, .unit_step = 1000, .lines = {{SERIES_BACKLOG, "messages waiting"}}},
};
// clang-format on

static void write_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
    fprintf(out, "</%s>\n", tag);
}

void page_write(FILE *out, const struct run *run, const struct summary *summary) {
    fputs(head, out);
    write_element(out, "title", summary->title);
    write_element(out, "h1", summary->title);
    fputs("<main>\n<table>\n", out);
    for (size_t i = 0; i < summary->row_count; i++) {
        fputs("<tr>", out);
        write_element(out, "th", summary->rows[i].label);
        write_element(out, "td", summary->rows[i].text);
    }
    fputs("</table>\n<section>\n<h2>Advice</h2>\n<ul>\n", out);
    for (size_t i = 0; i < summary->advice_count; i++)
        write_element(out, "li", summary->advice[i]);
    fputs("</ul>\n</section>\n", out);
    for (size_t i = 0; i < sizeof plots / sizeof *plots; i++)
        plot_write(out, &plots[i], run);
    fputs("</main>\n</html>\n", out);
}
