// The C side of acton.rts: bridge.h, and the functions that stock Acton 0.29.1 has in this module.
// The module's generated C includes this file after its own header.
#include <gc.h>
#include <uv.h>

#include "acton_rts.h"
#include "gc/collector.h"
#include "rts/control.h"
#include "telemetry/monitor.h"

// In this order: bridge.h calls the functions of the other two.
#include "builtin_values.h"
#include "census.h"

#include "bridge.h"

static B_dict new_u64_dict(void) {
    return $NEW(B_dict, (B_Hashable)B_HashableD_u64G_witness, NULL, NULL);
}

static void set_u64_item(B_dict dict, uint64_t key, $WORD value) {
    B_dictD_setitem(dict, (B_Hashable)B_HashableD_u64G_witness, toB_u64(key), value);
}

// ---- The heap ----

B_NoneType actonQ_rtsQ_gc(CAPABILITY) {
    gc_collect_and_release();
    return B_None;
}

B_NoneType actonQ_rtsQ_disable_gc(CAPABILITY) {
    GC_disable();
    return B_None;
}

B_NoneType actonQ_rtsQ_enable_gc(CAPABILITY) {
    acton_enable_gc();
    return B_None;
}

B_NoneType actonQ_rtsQ_start_gc_performance_measurement(CAPABILITY) {
    acton_start_gc_measurement();
    return B_None;
}

B_tuple actonQ_rtsQ_get_gc_time(CAPABILITY) {
    struct acton_gc_times times = acton_get_gc_times();
    return $NEWTUPLE(3, toB_u64(times.total_ms), toB_u64(times.mark_ms), toB_u64(times.sweep_ms));
}

uint64_t actonQ_rtsQ_get_mem_usage(CAPABILITY) {
    struct gc_info info = gc_get_info();
    return info.heap_size - info.free_bytes;
}

uint64_t actonQ_rtsQ_get_gc_total_bytes(CAPABILITY) {
    return gc_get_info().allocated_bytes;
}

uint64_t actonQ_rtsQ_get_gc_bytes_since_gc(CAPABILITY) {
    return acton_get_bytes_since_gc();
}

uint64_t actonQ_rtsQ_get_rss(CAPABILITY) {
    size_t bytes = 0;
    uv_resident_set_memory(&bytes);
    return bytes;
}

int64_t actonQ_rtsQ_rss(B_SysCap cap) {
    return (int64_t)actonQ_rtsQ_get_rss(cap);
}

// ---- Workers ----

B_NoneType actonQ_rtsQ_sleep(CAPABILITY, double seconds) {
    acton_sleep(seconds);
    return B_None;
}

B_dict actonQ_rtsQ_rts_stats(CAPABILITY) {
    B_dict workers = new_u64_dict();
    for (int id = 0; id <= rts_worker_count(); id++) {
        struct monitor_worker worker = telemetry_monitor_worker(id);
        B_tuple record = new_tuple(1 + MONITOR_COUNTERS);
        record->components[0] = new_str(worker.state);
        for (int i = 0; i < MONITOR_COUNTERS; i++)
            record->components[1 + i] = toB_u64(worker.counters[i]);
        set_u64_item(workers, (uint64_t)id, record);
    }
    return workers;
}

static void add_handle(struct acton_io_handle handle, void *handles) {
    set_u64_item(handles, handle.address,
                 $NEWTUPLE(2, new_str(handle.type_name), toB_u64(handle.actor_address)));
}

B_dict actonQ_rtsQ__io_handles(CAPABILITY) {
    B_dict handles = new_u64_dict();
    acton_visit_io_handles(add_handle, handles);
    return handles;
}

$R actonQ_rtsQ_WThreadMonitorD__move_to_workerG_local(actonQ_rtsQ_WThreadMonitor self, $Cont next) {
    set_actor_affinity((int)self->wthread_id);
    return $R_CONT(next, B_None);
}
