// The steps of an Acton program's start that are the same in every version.
#include "rts/boot.h"

#include <string.h>
#include <tlsuv/tlsuv.h>

#include "gc/collector.h"
#include "rts/database/database.h"
#include "rts/io.h"
#include "rts/language.h"
#include "rts/layer.h"
#include "rts/logging.h"
#include "rts/worker.h"
#include "src/acton/census.h"

#define REPORTED_CLASSES 5

pid_t pid;
int return_val;
uv_loop_t *aux_uv_loop;
int64_t num_wthreads;
WorkerCtx wctxs[MAX_WTHREADS];

void rts_shutdown(void) {
    rts_stop(return_val);
}

B_list acton_make_argument_list(int argc, char **argv) {
    B_list arguments = B_listG_new(NULL, NULL);
    B_SequenceD_list sequence = B_SequenceD_listG_witness;
    for (int i = 0; i < argc; i++)
        sequence->$class->append(sequence, arguments, ACTON_NEW_STR(argv[i]));
    return arguments;
}

// As the builtins' unmangle_name(), which allocates.
static void unmangle(char *name) {
    const char *from = name + (strncmp(name, "B_", 2) == 0 ? 2 : 0);
    for (; *from; from++) {
        bool separator = from[0] == 'Q' && from[1] == '_';
        *name++ = separator ? '.' : *from;
        from += separator;
    }
    *name = '\0';
}

static void print_census_row(const char *name, struct census_row row) {
    fprintf(stderr, "    %9.1f MiB in %" PRIu64 " of %s\n", (double)row.bytes / (1 << 20),
            row.objects, rts_spell_class(name).text);
}

static void report_largest_classes(void) {
    struct arena arena = {0};
    struct census census = acton_take_census(&arena);
    fputs("  Largest classes:\n", stderr);
    for (size_t i = 0; i < census.class_count && i < REPORTED_CLASSES; i++)
        print_census_row(((const struct rts_class *)census.classes[i].type)->name,
                         census.classes[i]);
    print_census_row(CENSUS_OTHER_SCANNED, census.other_scanned);
    print_census_row(CENSUS_OTHER_POINTER_FREE, census.other_pointer_free);
}

static void create_worker_contexts(void) {
    num_wthreads = rts_worker_count();
    for (int id = 0; id <= num_wthreads; id++) {
        wctxs[id] = GC_malloc_uncollectable(sizeof *wctxs[id]);
        *wctxs[id] = (struct WorkerCtx){id, &rts_workers.all[id]->loop};
    }
}

void acton_start_runtime(int *argc, char **argv) {
    pid = getpid();
    setvbuf(stdout, NULL, _IOLBF, 0);
    rts_language.unmangle = unmangle;
    rts_language.report_unhandled = acton_report_unhandled;
    // TLS state hangs off memory that the collector does not scan. This call changes libuv's
    // allocator too, so it comes before the runtime sets that.
    tlsuv_set_allocator(malloc, realloc, calloc, free);
    if (DB_SUPPORTED)
        db_prepare();
    rts_init(argc, argv);
    aux_uv_loop = rts_loop();
    create_worker_contexts();
}

void acton_init_modules(void) {
    $register_builtin();
    B___init__();
    acton_register_classes();
    gc_set_out_of_memory(report_largest_classes);
    $ROOTINIT();
}
