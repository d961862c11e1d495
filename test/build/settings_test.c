// Tests how the GC_* environment variables are read.
#include <stdlib.h>

#include "acton_rts_config.h"
#include "gc/settings.h"
#include "test/check.h"

static uint64_t memory_limit_from(const char *text) {
    setenv("GC_MEMORY_LIMIT", text, 1);
    gc_settings_load();
    return gc_settings.memory_limit;
}

static void check_refused(const char *name, const char *text) {
    setenv(name, text, 1);
    struct check_outcome outcome = check_in_child(gc_settings_load);
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, name);
    CHECK_CONTAINS(outcome.output, text);
    unsetenv(name);
}

TEST(unset_and_empty_variables_keep_the_build_options) {
    unsetenv("GC_ALLOC_BUDGET_PERCENT");
    CHECK_EQ(memory_limit_from(""), RTS_CFG_GC_MEMORY_LIMIT);
    CHECK_EQ(gc_settings.alloc_budget_percent, RTS_CFG_GC_ALLOC_BUDGET_PERCENT);
}

TEST(sizes_take_a_suffix_in_either_case) {
    CHECK_EQ(memory_limit_from("12"), 12);
    CHECK_EQ(memory_limit_from("010"), 10);
    CHECK_EQ(memory_limit_from("3k"), 3 << 10);
    CHECK_EQ(memory_limit_from("3K"), 3 << 10);
    CHECK_EQ(memory_limit_from("5m"), 5 << 20);
    CHECK_EQ(memory_limit_from("48G"), 48ULL << 30);
    CHECK_EQ(memory_limit_from("18446744073709551615"), UINT64_MAX);
}

TEST(malformed_sizes_are_refused) {
    const char *const texts[] = {
        "lots", "-1", "+1", " 1",   "1 ",           "1.5G",
        "1GB",  "1T", "G",  "0x10", "17179869184G", "18446744073709551616",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        check_refused("GC_MEMORY_LIMIT", texts[i]);
}

TEST(values_out_of_range_are_refused) {
    check_refused("GC_TL_REFILL_MAX", "0");
    check_refused("GC_TL_REFILL_MAX", "33");
    check_refused("GC_REALLOC_NO_FREE", "2");
    check_refused("GC_FREE_SPACE_DIVISOR", "0");
    check_refused("GC_ALLOC_BUDGET_PERCENT", "1K");
}
