// A telemetry file, through all that `report` and `top` make of its snapshots.
#include <string.h>

#include "test/fuzz/fuzz.h"
#include "tools/report_json.h"
#include "tools/report_page.h"
#include "tools/top_view.h"

static void present(FILE *out, struct arena *arena, const struct run *run) {
    struct summary summary = summarize(arena, run);
    page_write(out, run, &summary);
    view_write(out, &(struct view){run->last, run->snapshots > 1 ? run->last : NULL, .rows = 24});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    struct arena arena = {0};
    struct writer writer;
    FILE *out = telemetry_writer_open(&writer);
    FILE *file = fmemopen((void *)data, size, "r");

    struct recording loaded = {.file = file};
    struct run run = {0};
    enum recording_status ending = run_load(&run, &loaded, 0);
    REQUIRE(loaded.whole_bytes <= size &&
            (ending == RECORDING_END) == (loaded.whole_bytes == size));
    if (run.last)
        present(out, &arena, &run);
    run_free(&run);
    const char *shown = telemetry_writer_close(&writer, &arena).data;
    REQUIRE(!strchr(shown, '\033'));

    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    REQUIRE(json_dump(telemetry_writer_open(&writer), &(struct recording){.file = file}) == ending);
    telemetry_writer_close(&writer, &arena);
    fclose(file);
    telemetry_arena_free(&arena);
    return 0;
}
