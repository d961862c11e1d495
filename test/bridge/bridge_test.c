// Runs Acton 0.29.1's rts.ext.c, and with it bridge.h, against the double of the builtins.
// clang-format off: the bridge needs the builtins first.
#include "test/bridge/builtins_double.h"

#include "base/src/acton/0.29.1/rts.ext.c" // NOLINT(bugprone-suspicious-include): as Acton does.
#include "base/rts/control.c" // NOLINT(bugprone-suspicious-include): not in the C library.
// clang-format on

#include <math.h>
#include <unistd.h>

#include "gc/clock.h"
#include "test/check.h"

static void start_runtime(void) {
    static char *arguments[] = {"bridge_test", "--rts-wthreads=2", NULL};
    rts_init(&(int){RTS_CFG_THREADS ? 2 : 1}, arguments);
    actonQ_rtsQ___ext_init__();
}

static const struct scalar *part(B_tuple tuple, int index, const char *type) {
    const struct scalar *value = tuple->components[index];
    CHECK_STR_EQ(value->$class->$GCINFO, type);
    return value;
}

#define COMPARE_text(name) CHECK_STR_EQ(part(record, index, "str")->text, info.name);
#define COMPARE_number(name) CHECK_EQ(part(record, index, "u64")->whole, info.name);
#define COMPARE_flag(name) CHECK_EQ(part(record, index, "bool")->whole, info.name);
#define COMPARE_optional(name)                                                                     \
    if (info.name.present)                                                                         \
        CHECK_EQ(part(record, index, "u64")->whole, info.name.value);                              \
    else                                                                                           \
        CHECK(record->components[index] == B_None);
#define COMPARE_texts(name) compare_texts(record->components[index], info.name);
#define COMPARE(type, name, number, meaning) COMPARE_##type(name) index++;

static void compare_texts(B_list list, gc_info_texts texts) {
    for (int i = 0; i < list->length; i++)
        CHECK_STR_EQ(((B_str)list->data[i])->text, texts[i]);
    CHECK(texts[list->length] == NULL);
}

// Values that all differ, so that no two fields can be swapped unseen.
#define SAMPLE_text(name, number) .name = #name,
#define SAMPLE_number(name, number) .name = UINT64_MAX - (number),
#define SAMPLE_flag(name, number) .name = (number) % 2,
#define SAMPLE_optional(name, number) .name = {present, 0},
#define SAMPLE_texts(name, number) .name = (const char *const[]){"one", "two", NULL},
#define SAMPLE(type, name, number, meaning) SAMPLE_##type(name, number)

TEST(each_field_of_gc_info_lands_in_its_place) {
    start_runtime();
    for (int present = 0; present <= 1; present++) {
        struct gc_info info = {GC_INFO_FIELDS(SAMPLE)};
        struct arena arena = {0};
        B_tuple record = finish_as_record(&arena, &telemetry_gc_info_message(&arena, &info)->base);
        int index = 0;
        GC_INFO_FIELDS(COMPARE)
        CHECK_EQ(record->size, index);
    }
}

TEST(reading_forces_no_collection) {
    start_runtime();
    uint64_t collections = gc_get_info().collections;
    CHECK_STR_EQ(part(actonQ_rtsQ_get_gc_info(NULL), 0, "str")->text, gc_get_info().mode);
    CHECK_STR_EQ(part(actonQ_rtsQ_get_snapshot(NULL), 0, "str")->text, SNAPSHOT_SCHEMA);
    CHECK_EQ(gc_get_info().collections, collections);
}

TEST(encoded_bytes_decode) {
    start_runtime();
    struct arena arena = {0};
    B_bytes bytes = actonQ_rtsQ_encode_gc_info(NULL);
    const struct snapshot_gc_info *info = telemetry_decode(
        &arena, &PROTOBUF_TYPE(snapshot_gc_info), (struct bytes){bytes->text, bytes->whole});
    CHECK_EQ(info->block_size, gc_get_info().block_size);
    bytes = actonQ_rtsQ_encode_snapshot(NULL);
    const struct snapshot *snapshot = telemetry_decode(&arena, &PROTOBUF_TYPE(snapshot),
                                                       (struct bytes){bytes->text, bytes->whole});
    CHECK_STR_EQ(snapshot->process->name, "bridge_test");
}

static void *volatile kept;

// Objects whose first word is `first`, each pointing to the one before.
static void keep(const void *first, int count, size_t bytes) {
    for (int i = 0; i < count; i++) {
        const void **object = gc_alloc_exact(bytes);
        object[0] = first;
        object[1] = kept;
        kept = (void *)object;
    }
}

TEST(census_counts_by_class_and_follows_no_first_word) {
    start_runtime();
    static struct $SuperG_class small = {"Small"}, large = {"Large"}, unused = {"Unused"};
    G_methods = B_listD_new(0);
    G_methods->data = ($WORD[]){NULL, &small, &large, &small, &unused};
    G_methods->length = 5;
    keep(&small, 1000, 32);
    keep(&large, 500, 128);
    keep((void *)8, 700, 48);
    void *volatile buffer = gc_alloc_atomic(1 << 20);
    *(void **)buffer = &unused;

    B_list rows = actonQ_rtsQ_get_heap_census(NULL);
    CHECK_EQ(rows->length, 4);
    CHECK_STR_EQ(part(rows->data[0], 0, "str")->text, "Large");
    CHECK_EQ(part(rows->data[0], 1, "u64")->whole, 500);
    CHECK_EQ(part(rows->data[1], 1, "u64")->whole, 1000);
    CHECK_EQ(part(rows->data[1], 2, "u64")->whole, 32000);
    CHECK_GE(part(rows->data[2], 1, "u64")->whole, 700);
    CHECK_GE(part(rows->data[3], 2, "u64")->whole, 1 << 20);
    CHECK(buffer != NULL);
}

static struct census_row find_row(struct census census, const void *type) {
    for (size_t i = 0; i < census.class_count; i++)
        if (census.classes[i].type == type)
            return census.classes[i];
    return (struct census_row){0};
}

TEST(census_classifies_pointer_free_objects_only_on_request) {
    start_runtime();
    static struct $SuperG_class box = {"Box"};
    void **volatile object = gc_alloc_atomic(16);
    *object = &box;
    struct arena arena = {0};
    struct census_options options = {.types = (void *[]){&box}, .type_count = 1};
    CHECK_EQ(find_row(telemetry_take_census(&arena, &options), &box).objects, 0);
    options.classify_pointer_free = true;
    CHECK_EQ(find_row(telemetry_take_census(&arena, &options), &box).objects, 1);
    CHECK(object != NULL);
}

TEST(census_gives_a_type_array_one_row) {
    start_runtime();
    static struct $SuperG_class tables[5];
    for (int i = 0; i < 5; i++)
        keep(&tables[i], 10 << i, 32);
    struct arena arena = {0};
    struct census_type_array inner_three = {&tables[1], 3 * sizeof *tables};
    struct census_options options = {.type_arrays = &inner_three, .type_array_count = 1};
    struct census census = telemetry_take_census(&arena, &options);
    CHECK_EQ(census.class_count, 1);
    CHECK_EQ(find_row(census, &tables[1]).objects, 20 + 40 + 80);
}

static void *enable_once_too_often(void *unused) {
    for (int round = 0; round < 200000; round++) {
        actonQ_rtsQ_disable_gc(NULL);
        actonQ_rtsQ_enable_gc(NULL);
        actonQ_rtsQ_enable_gc(NULL);
    }
    return unused;
}

TEST(extra_enables_on_two_threads_leave_collection_enabled) {
    start_runtime();
    pthread_t other;
    CHECK_EQ(gc_thread_create(&other, NULL, enable_once_too_often, NULL), 0);
    enable_once_too_often(NULL);
    gc_thread_join(other);
    CHECK(!GC_is_disabled());
}

TEST(disabling_nests_and_survives_an_extra_enable) {
    start_runtime();
    uint64_t collections = gc_get_info().collections;
    actonQ_rtsQ_enable_gc(NULL);
    actonQ_rtsQ_disable_gc(NULL);
    actonQ_rtsQ_disable_gc(NULL);
    actonQ_rtsQ_enable_gc(NULL);
    actonQ_rtsQ_gc(NULL);
    CHECK_EQ(gc_get_info().collections, collections);
    actonQ_rtsQ_enable_gc(NULL);
    actonQ_rtsQ_gc(NULL);
    CHECK_GT(gc_get_info().collections, collections);
}

static uint64_t gc_ms(int index) {
    return part(actonQ_rtsQ_get_gc_time(NULL), index, "u64")->whole;
}

TEST(gc_time_runs_from_the_first_start) {
    start_runtime();
    keep(NULL, 100000, 32);
    while (gc_get_times().total_ns < 5 * GC_MILLISECOND)
        gc_collect();
    CHECK_EQ(gc_ms(0), 0);
    actonQ_rtsQ_start_gc_performance_measurement(NULL);
    CHECK_EQ(gc_ms(0), 0);
    while (gc_ms(1) < 2)
        gc_collect();
    actonQ_rtsQ_start_gc_performance_measurement(NULL);
    CHECK_GE(gc_ms(1), 2);
    CHECK_EQ(gc_ms(0), gc_ms(1) + gc_ms(2));
}

TEST(sizes_follow_allocation) {
    start_runtime();
    actonQ_rtsQ_gc(NULL);
    actonQ_rtsQ_disable_gc(NULL);
    uint64_t used = actonQ_rtsQ_get_mem_usage(NULL);
    uint64_t total = actonQ_rtsQ_get_gc_total_bytes(NULL);
    keep(NULL, 4, 1 << 20);
    CHECK_GE(actonQ_rtsQ_get_mem_usage(NULL), used + (4 << 20));
    CHECK_GE(actonQ_rtsQ_get_gc_total_bytes(NULL), total + (4 << 20));
    CHECK_GE(actonQ_rtsQ_get_gc_bytes_since_gc(NULL), 4 << 20);
    CHECK_GT(actonQ_rtsQ_rss(NULL), 0);
}

static void on_alarm(int number) {
    (void)number;
}

TEST(sleep_lasts_through_signals_and_ignores_nonsense) {
    start_runtime();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    ualarm(1000, 1000);
    uint64_t start_ns = gc_now_ns();
    actonQ_rtsQ_sleep(NULL, 0.03);
    CHECK_GE(gc_now_ns() - start_ns, 30 * GC_MILLISECOND);
    actonQ_rtsQ_sleep(NULL, -1);
    actonQ_rtsQ_sleep(NULL, NAN);
}

TEST(rts_stats_has_every_worker) {
    start_runtime();
    B_dict workers = actonQ_rtsQ_rts_stats(NULL);
    CHECK_EQ(workers->length, rts_worker_count() + 1);
    B_tuple last = workers->data[rts_worker_count()];
    CHECK_EQ(part(last, 0, "u64")->whole, rts_worker_count());
    CHECK_EQ(((B_tuple)last->components[1])->size, 28);
    CHECK_EQ(part(last->components[1], 27, "u64")->whole, 0);
}

RTS_STEP(list_handles) {
    static uv_tcp_t tcp = {.data = &tcp};
    CHECK_EQ(rts_worker_id(), rts_worker_count());
    uv_tcp_init(rts_loop(), &tcp);
    B_dict handles = actonQ_rtsQ__io_handles(NULL);
    B_tuple newest = handles->data[handles->length - 1];
    CHECK_EQ(part(newest, 0, "u64")->whole, (uintptr_t)&tcp);
    CHECK_STR_EQ(part(newest->components[1], 0, "str")->text, "tcp");
    CHECK_EQ(part(newest->components[1], 1, "u64")->whole, (uintptr_t)&tcp);
    rts_stop(7);
    return rts_done(NULL);
}

RTS_STEP(move) {
    actonQ_rtsQ_WThreadMonitor monitor = gc_alloc(sizeof *monitor);
    monitor->wthread_id = rts_worker_count();
    return actonQ_rtsQ_WThreadMonitorD__move_to_workerG_local(
        monitor, RTS_CONT(list_handles, struct rts_cont, NULL));
}

TEST(a_monitor_lists_the_handles_of_its_worker) {
    static const struct rts_class monitor_class = {.name = "Monitor"};
    start_runtime();
    rts_send(rts_actor_new(&monitor_class, sizeof(struct rts_actor)),
             RTS_CONT(move, struct rts_cont, NULL));
    CHECK_EQ(rts_run(), 7);
}
