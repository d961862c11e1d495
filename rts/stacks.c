// The sizes of the threads' stacks.
#include "rts/stacks.h"

#include <unistd.h>

#include "gc/arithmetic.h"
#include "rts/language.h"
#include "rts/thread.h"

#define DEFAULT_MIN_STACK_BYTES (8 * GC_MIB)
#define DEFAULT_MAX_STACK_BYTES (1024 * GC_MIB)

// Written by rts_init_stacks().
static size_t main_stack_bytes, worker_stack_bytes;

void rts_init_stacks(void) {
    const struct rts_process_rules *rules = &rts_language.process;
    size_t min_bytes = rules->min_stack_bytes ? rules->min_stack_bytes : DEFAULT_MIN_STACK_BYTES;
    size_t max_bytes = rules->max_stack_bytes ? rules->max_stack_bytes : DEFAULT_MAX_STACK_BYTES;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    main_stack_bytes = rts_thread_get_main_stack_bytes();
    size_t bounded_bytes = gc_max(min_bytes, gc_min(main_stack_bytes, max_bytes));
    worker_stack_bytes = gc_divide_up(bounded_bytes, page_bytes) * page_bytes;
    rts_thread_limit_default_stack(worker_stack_bytes);
}

size_t rts_get_stack_bytes(int worker_id) {
    return worker_id == 0 ? main_stack_bytes : worker_stack_bytes;
}
