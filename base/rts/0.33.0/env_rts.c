// The methods of `env.rts`. Each record is a tuple, in the order of the fields that the builtin
// class EnvRTS declares.
#include <dirent.h>
#include <errno.h>
#include <gc.h>
#include <string.h>

#include "acton_rts.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/info.h"
#include "rts/control.h"
#include "rts/perf.h"
#include "rts/rts.h"
#include "rts/stacks.h"
#include "telemetry/monitor.h"

// The object has no state that these methods need.
#define ENV_RTS B_EnvRTS self __attribute__((unused))

// ---- Acton values ----

static B_tuple new_tuple(const $WORD *components, size_t bytes) {
    B_tuple tuple = acton_new(sizeof(struct B_tuple) + bytes, &B_tupleG_methods, GC_I_NORMAL);
    tuple->size = (int)(bytes / sizeof($WORD));
    memcpy(tuple->components, components, bytes);
    return tuple;
}

// `sizeof` does not evaluate the arguments.
#define NEW_TUPLE(...) new_tuple(($WORD[]){__VA_ARGS__}, sizeof(($WORD[]){__VA_ARGS__}))

static $WORD box_optional_u64(bool present, uint64_t value) {
    return present ? toB_u64(value) : B_None;
}

static B_dict new_dict(void *hashable_witness) {
    return $NEW(B_dict, hashable_witness, NULL, NULL);
}

// ---- The collector ----

B_NoneType B_EnvRTSD_gc(ENV_RTS) {
    gc_collect();
    return B_None;
}

B_NoneType B_EnvRTSD_enable_gc(ENV_RTS) {
    acton_enable_gc();
    return B_None;
}

B_NoneType B_EnvRTSD_disable_gc(ENV_RTS) {
    GC_disable();
    return B_None;
}

B_NoneType B_EnvRTSD_start_gc_performance_measurement(ENV_RTS) {
    acton_start_gc_measurement();
    return B_None;
}

static B_list new_string_list(gc_info_texts strings) {
    B_list list = B_listG_new(NULL, NULL);
    B_SequenceD_list sequence = B_SequenceD_listG_witness;
    for (; *strings; strings++)
        sequence->$class->append(sequence, list, actStrFromCString(*strings));
    return list;
}

B_tuple B_EnvRTSD_gc_info(ENV_RTS) {
    struct gc_info info = gc_get_info();
    uint64_t pause_target_ns = gc_get_pause_target_ns();
    $WORD pause_target_ms =
        pause_target_ns ? toB_float((double)pause_target_ns / GC_MILLISECOND) : B_None;
    return NEW_TUPLE(actStrFromCString(info.mode), actStrFromCString(info.backend),
                     new_string_list(info.supported_backends), toB_u64(info.page_hash_table_log2),
                     toB_u64(info.block_size), toB_bool(info.end_padding),
                     toB_u64(info.thread_local_size_limit), toB_bool(info.no_thread_local_warmup),
                     toB_u64(info.thread_local_refill_blocks), toB_bool(info.realloc_no_free),
                     toB_u64(info.markers), toB_u64(info.bytes_per_marker),
                     toB_bool(info.mark_range_stealing), toB_bool(info.mark_bits),
                     toB_u64(info.initial_mark_stack_size), pause_target_ms,
                     toB_u64(info.free_space_divisor), toB_u64(info.full_frequency),
                     toB_u64(info.heap_growth_divisor), toB_u64(info.alloc_budget_percent),
                     toB_u64(info.memory_limit), toB_u64(info.heap_ceiling_percent));
}

B_tuple B_EnvRTSD_gc_stats(ENV_RTS) {
    uint64_t bytes_since_gc = acton_get_bytes_since_gc(); // First, so that the total includes it.
    struct gc_info info = gc_get_info();
    struct acton_gc_times times = acton_get_gc_times();
    return NEW_TUPLE(toB_u64(info.heap_size), toB_u64(info.free_bytes),
                     toB_u64(info.unmapped_bytes), toB_u64(info.heap_size - info.free_bytes),
                     toB_u64(info.allocated_bytes), toB_u64(bytes_since_gc),
                     toB_u64(times.total_ms), toB_u64(times.mark_ms), toB_u64(times.sweep_ms));
}

// ---- The process ----

B_tuple B_EnvRTSD_process_stats(ENV_RTS) {
    size_t rss_bytes = 0;
    bool has_rss = uv_resident_set_memory(&rss_bytes) == 0;
    uint64_t peak_rss_bytes = 0;
    bool has_peak_rss = rts_perf_peak_rss(&peak_rss_bytes);
    struct rts_perf_sample sample;
    rts_perf_read(&sample);
    return NEW_TUPLE(box_optional_u64(has_rss, rss_bytes),
                     box_optional_u64(has_peak_rss, peak_rss_bytes),
                     box_optional_u64(sample.cpu_available, sample.user_ns),
                     box_optional_u64(sample.cpu_available, sample.system_ns));
}

// Returns -1 if the descriptors cannot be listed, as when none is free for the listing.
static int64_t count_open_descriptors(void) {
    DIR *directory = opendir("/proc/self/fd");
    if (!directory && errno == ENOENT)
        directory = opendir("/dev/fd");
    if (!directory)
        return -1;
    int64_t entry_count = 0;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        entry_count += entry->d_name[0] != '.';
    bool failed = errno != 0;
    closedir(directory);
    return failed ? -1 : entry_count - 1; // One entry is the descriptor of `directory`.
}

B_tuple B_EnvRTSD_fd_stats(ENV_RTS) {
    int64_t open_count = count_open_descriptors();
    return NEW_TUPLE(box_optional_u64(open_count >= 0, (uint64_t)open_count),
                     toB_u64((uint64_t)getdtablesize()));
}

static void set_string_item(B_dict dict, const char *key, const char *value) {
    B_dictD_setitem(dict, actStrFromCString(key), actStrFromCStringCopy(value));
}

B_dict B_EnvRTSD_perf_info(ENV_RTS) {
    B_dict info = new_dict(B_HashableD_strG_witness);
    set_string_item(info, "version", "1"); // Of the meaning of the counters.
    set_string_item(info, "backend", rts_perf_backend());
    set_string_item(info, "scope", rts_perf_scope());
    set_string_item(info, "status", rts_perf_status());
    uv_utsname_t names;
    if (uv_os_uname(&names) == 0) {
        set_string_item(info, "os", names.sysname);
        set_string_item(info, "release", names.release);
        set_string_item(info, "arch", names.machine);
    }
    uv_cpu_info_t *cpus = NULL;
    int cpu_count = 0;
    if (uv_cpu_info(&cpus, &cpu_count) == 0) {
        if (cpu_count > 0)
            set_string_item(info, "cpu", cpus->model);
        uv_free_cpu_info(cpus, cpu_count);
    }
    return info;
}

B_tuple B_EnvRTSD_perf_stats(ENV_RTS) {
    struct rts_perf_sample sample;
    rts_perf_read(&sample);
    return NEW_TUPLE(box_optional_u64(sample.cpu_available, sample.user_ns),
                     box_optional_u64(sample.cpu_available, sample.system_ns),
                     box_optional_u64(sample.hardware_available, sample.instructions),
                     box_optional_u64(sample.hardware_available, sample.cycles),
                     toB_u64(sample.instructions_enabled), toB_u64(sample.instructions_running),
                     toB_u64(sample.cycles_enabled), toB_u64(sample.cycles_running));
}

// ---- The workers ----

B_NoneType B_EnvRTSD_sleep(ENV_RTS, double seconds) {
    acton_sleep(seconds);
    return B_None;
}

B_dict B_EnvRTSD_worker_info(ENV_RTS) {
    B_dict workers = new_dict(B_HashableD_intG_witness);
    for (int id = 0; id <= rts_worker_count(); id++) {
        B_str name = id == 0 ? actStrFromCString("main") : $FORMAT("Worker %d", id);
        size_t stack_bytes = rts_get_stack_bytes(id);
        B_dictD_setitem(workers, toB_int(id),
                        NEW_TUPLE(name, box_optional_u64(stack_bytes != 0, stack_bytes)));
    }
    return workers;
}

B_dict B_EnvRTSD_worker_stats(ENV_RTS) {
    enum { STATE, WAITS_ENABLED, FIRST_COUNTER, FIELD_COUNT = 47 };
    _Static_assert(FIRST_COUNTER + MONITOR_ALL_COUNTERS == FIELD_COUNT, "a field for each counter");
    B_dict workers = new_dict(B_HashableD_intG_witness);
    for (int id = 0; id <= rts_worker_count(); id++) {
        struct monitor_worker worker = telemetry_monitor_worker(id);
        $WORD fields[FIELD_COUNT] = {
            [STATE] = actStrFromCString(worker.state), [WAITS_ENABLED] = toB_bool(true)};
        for (int i = 0; i < MONITOR_ALL_COUNTERS; i++)
            fields[FIRST_COUNTER + i] = toB_u64(worker.counters[i]);
        B_dictD_setitem(workers, toB_int(id), new_tuple(fields, sizeof fields));
    }
    return workers;
}

// EnvRTS.io_handles() pins an actor to each worker with the first of these, and then has that
// actor call the second.

$R B__RTSWorkerMonitorD__initG_local(B__RTSWorkerMonitor self, $Cont next) {
    set_actor_affinity((int)self->wthread_id);
    return $R_CONT(next, B_None);
}

static void add_io_handle(struct acton_io_handle handle, void *handles) {
    B_dictD_setitem(handles, toB_u64(handle.address),
                    NEW_TUPLE(actStrFromCString(handle.type_name), toB_u64(handle.actor_address)));
}

B_dict B__rts_io_handles(void) {
    B_dict handles = new_dict(B_HashableD_u64G_witness);
    acton_visit_io_handles(add_io_handle, handles);
    return handles;
}
